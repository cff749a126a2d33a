/* Stalls with interrupts off, folded by thread. */
#include "analysis/findings/finder.h"
#include "analysis/stacks.h"
#include "analysis/thresholds.h"
#include "base/units.h"
#include "query/table.h"

#define REPORTED 5
#define TOLD_FRAMES 3
#define WEIGHT 10

struct culprit {
	struct repeats repeats;
	struct irq_off_record worst;
};

static void report(struct search *search, const struct culprit *culprit)
{
	const struct irq_off_record *stall = &culprit->worst;
	g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct finding finding = finding_from(FINDING_IRQ_OFF, &culprit->repeats, WEIGHT);
	GString *text = g_string_new(NULL);

	g_string_printf(text, "CPU %" PRId64 " took no interrupts for %s", cpu_number(stall->cpu),
			format_duration(stall->head.dur).text);
	if (stall->head.thread)
		thread_describe(g_string_append(text, " while it ran "), search->store,
				stall->head.thread);
	stack_of_stall(search->store, stall, sites);
	if (sites->len)
		stack_render(search->store, g_array_set_size(sites, MIN(sites->len, TOLD_FRAMES)),
			     NOTATION_PLAIN, g_string_append(text, ", in "));
	if (stall->evidence == EVIDENCE_INFERRED)
		g_string_append(text,
				" (inferred from a late timer, which a hypervisor can cause too)");
	append_repeats(text, &culprit->repeats);
	finding.culprit = stall->head.thread;
	search_add(search, finding, text);
}

static int worst_first(const void *a, const void *b)
{
	return compare_ints(((const struct culprit *)b)->worst.head.dur,
			    ((const struct culprit *)a)->worst.head.dur);
}

static void find(struct search *search)
{
	g_autoptr(GHashTable) culprits = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct scan scan = scan_within(search->scan);

	scan.min_dur = thresholds.irq_off;
	scan.threads = search->scan->threads;
	scan.host = search->scan->host;

	struct cursor *cursor = cursor_open(search->store, table_named("irq_off"), &scan, NULL);

	for (const struct irq_off_record *stall; (stall = (const void *)cursor_next(cursor));) {
		struct culprit *culprit =
			g_hash_table_lookup(culprits, GINT_TO_POINTER(stall->head.thread));

		if (!culprit)
			g_hash_table_insert(culprits, GINT_TO_POINTER(stall->head.thread),
					    culprit = g_new0(struct culprit, 1));
		repeats_add(&culprit->repeats,
			    &(struct episode_record){ stall->head, .cpu = stall->cpu });
		if (stall->head.dur >= culprit->worst.head.dur)
			culprit->worst = *stall;
	}
	cursor_close(cursor, NULL);

	g_autoptr(GList) all = g_list_sort(g_hash_table_get_values(culprits), worst_first);
	const GList *link = all;

	for (int i = 0; link && i < REPORTED; i++, link = link->next)
		report(search, link->data);
}

const struct finder finder_irq_off = { .search = find };
