/* Threads that start many short-lived others: one after another, or just too often. */
#include "analysis/findings/finder.h"
#include "analysis/tree.h"
#include "base/units.h"

#define MANY_SERIAL 20
#define MANY_CHURNED 50
#define SHORT_LIFE (250 * MILLISECOND)
#define PAUSE SECOND
#define REPORTED 3

/* Short-lived children of one thread, with no long pause between them. */
struct brood {
	int64_t parent, from, to, count, lives;
	int64_t in_turn; /* processes that started once all before them had ended */
	int64_t processes;
	int64_t name, votes; /* the most common, if one has a majority */
};

static bool is_serial(const struct brood *brood)
{
	return brood->in_turn >= MAX(MANY_SERIAL, brood->count * 3 / 4) &&
	       brood->lives >= (brood->to - brood->from) / 3;
}

static bool is_churn(const struct brood *brood)
{
	return brood->count >= MANY_CHURNED &&
	       brood->count * (SECOND / 20) >= brood->to - brood->from;
}

static void close_brood(GArray *notable, struct brood *brood)
{
	if (is_serial(brood) || is_churn(brood))
		g_array_append_vals(notable, brood, 1);
	*brood = (struct brood){ brood->parent };
}

static void add_child(GArray *notable, struct brood *brood, const struct thread_entry *child)
{
	bool is_process = child->pid == child->tid;

	if (brood->count && child->ts - brood->to > PAUSE)
		close_brood(notable, brood);
	brood->from = brood->count++ ? brood->from : child->ts;
	brood->processes += is_process;
	/* A parent is woken a little before its child leaves the CPU for good. */
	brood->in_turn += is_process && child->ts >= brood->to - (child->end - child->ts) / 4;
	brood->to = MAX(brood->to, child->end);
	brood->lives += child->end - child->ts;
	brood->name = brood->votes ? brood->name : child->name;
	brood->votes += brood->name == child->name ? 1 : -1;
}

static GArray *find_broods(const struct survey *survey)
{
	const struct catalog *catalog = survey->store->catalog;
	g_autoptr(GHashTable) broods = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	GArray *notable = g_array_new(FALSE, FALSE, sizeof(struct brood));
	const struct thread_entry *child;
	GHashTableIter each;

	for (int64_t id = 1; (child = catalog_thread(catalog, id)); id++) {
		if (!(child->flags & THREAD_DEAD) || child->flags & THREAD_KERNEL ||
		    child->end - child->ts > SHORT_LIFE || child->ts >= survey->scan->to ||
		    child->end <= survey->scan->from ||
		    !survey_covers(survey, catalog_thread(catalog, child->parent)))
			continue;

		struct brood *brood = g_hash_table_lookup(broods, GINT_TO_POINTER(child->parent));

		if (!brood) {
			brood = g_new0(struct brood, 1);
			brood->parent = child->parent;
			g_hash_table_insert(broods, GINT_TO_POINTER(child->parent), brood);
		}
		add_child(notable, brood, child);
	}
	g_hash_table_iter_init(&each, broods);
	for (void *brood; g_hash_table_iter_next(&each, NULL, &brood);)
		close_brood(notable, brood);
	return notable;
}

static int largest_first(const void *a, const void *b)
{
	const struct brood *left = a, *right = b;

	return left->count != right->count ? compare_ints(right->count, left->count)
					   : compare_ints(left->from, right->from);
}

static uint64_t key_of(const struct survey *survey, const struct brood *brood)
{
	return key_by_name(catalog_thread(survey->store->catalog, brood->parent)) ^
	       is_serial(brood);
}

/* Takes the broods that are like the first out of the array. */
static void report_first(struct survey *survey, GArray *broods)
{
	struct brood first = g_array_index(broods, struct brood, 0);
	int64_t span = first.to - first.from;
	struct fold fold = { 0 };

	for (guint i = broods->len; i--;) {
		const struct brood *brood = &g_array_index(broods, struct brood, i);

		if (key_of(survey, brood) != key_of(survey, &first))
			continue;
		fold.count++;
		fold.total += brood->to - brood->from;
		g_array_remove_index(broods, i);
	}

	GString *text = text_about(survey, first.parent);

	g_string_append_printf(text,
			       is_serial(&first)
				       ? " ran %s %s one after another, waiting for each, in %s"
				       : " started %s short-lived %s in %s",
			       format_count(first.count).text,
			       first.processes > first.count / 2 ? "processes" : "threads",
			       format_duration(span).text);
	g_string_append_printf(text, " (%s%s, %s each)",
			       first.votes == first.count ? "" : "such as ",
			       store_string_or(survey->store, first.name, "?"),
			       format_duration(first.lives / first.count).text);
	append_repeats(text, &fold);
	survey_add(
		survey,
		(struct finding){ { first.from, span, first.parent, 0 },
				  is_serial(&first) ? FINDING_SERIAL_SPAWNS : FINDING_THREAD_CHURN,
				  first.parent,
				  NO_CPU,
				  fold.count,
				  fold.total,
				  is_serial(&first) ? span / 2
						    : MIN(span, first.count * MILLISECOND) / 4 },
		text);
}

static void search(struct survey *survey)
{
	g_autoptr(GArray) broods = find_broods(survey);

	g_array_sort(broods, largest_first);
	for (int i = 0; i < 2 * REPORTED && broods->len; i++)
		report_first(survey, broods);
}

const struct finder finder_spawns = { .search = search };
