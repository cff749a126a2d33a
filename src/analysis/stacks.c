#include "analysis/stacks.h"

#include "base/intmap.h"
#include "base/text.h"
#include "query/table.h"
#include "store/lane_reader.h"

/* How far from a switch or a waking its copy in another channel, or its call's entry, may be. */
#define NEARBY (10 * MILLISECOND)
/* How long after a wait the preload library may report the call. */
#define REPORT_DELAY SECOND
#define TOLD_FRAMES 3

static const struct site_row *site_at(const struct store *store, const GArray *sites, guint index)
{
	return catalog_site(store->catalog, g_array_index(sites, uint32_t, index));
}

const char *site_name(struct store *store, int64_t site)
{
	return store_string_or(store, get_site_name(store, &site, 0), "?");
}

void stack_unpack(struct store *store, int64_t frames, GArray *sites)
{
	guint first = sites->len;

	for (char *text = (char *)store_string_or(store, frames, ""); g_ascii_isdigit(*text);
	     text += *text == ' ') {
		uint32_t id = (uint32_t)g_ascii_strtoull(text, &text, 10);
		const struct site_row *site = catalog_site(store->catalog, id);

		if (site && (sites->len > first || !(site->flags & SITE_TRACER)))
			g_array_append_val(sites, id);
	}
}

void stack_of_calls(struct store *store, int64_t thread, int64_t ts, GArray *sites)
{
	const struct thread_entry *entry = catalog_thread(store->catalog, thread);
	struct interval call;

	if (!entry || !(entry->flags & THREAD_CALLS))
		return;

	struct depths depths = thread_call_depths(store->catalog, entry);

	for (int64_t depth = depths.end; depth-- > depths.first;)
		if (lane_interval_at(store, call_lane_id(thread, depth), ts, &call) &&
		    call.info.label)
			g_array_append_val(sites, call.info.label);
}

static struct cursor *open_stacks(struct store *store, int64_t from, int64_t to)
{
	struct scan scan = scan_all();

	scan.ts_from = from;
	scan.ts_to = to;
	scan.ordered = true;
	return cursor_open(store, table_named("stacks"), &scan, NULL);
}

/* The frames of the thread's event of this kind that is nearest to `ts`, or 0. */
static int64_t nearest(struct store *store, int64_t thread, enum stack_kind kind, int64_t ts,
		       int64_t before, int64_t after)
{
	struct cursor *cursor = open_stacks(store, ts - before, ts + after + 1);
	int64_t frames = 0, distance = FOREVER;

	for (const struct stack_record *stack; (stack = (const void *)cursor_next(cursor));)
		if (stack->head.thread == thread && stack->kind == kind &&
		    ABS(stack->head.ts - ts) < distance) {
			distance = ABS(stack->head.ts - ts);
			frames = stack->frames;
		}
	cursor_close(cursor, NULL);
	return frames;
}

void stack_of_runner(struct store *store, int64_t thread, int64_t ts, GArray *sites)
{
	stack_of_calls(store, thread, ts, sites);
	if (!sites->len && store->catalog->trace.recorded & RECORDED_SAMPLES)
		stack_unpack(store, nearest(store, thread, STACK_SAMPLED, ts, NEARBY, NEARBY),
			     sites);
}

/* What the preload library reported of the call that a wait is in, or 0. */
static int64_t reported(struct store *store, int64_t thread, const struct interval *wait)
{
	struct cursor *cursor = open_stacks(store, wait->end, wait->end + REPORT_DELAY);
	const struct stack_record *stack;

	while ((stack = (const void *)cursor_next(cursor)) &&
	       (stack->head.thread != thread || stack->kind != STACK_AFTER_CALL))
		;

	int64_t frames =
		stack && stack->head.ts - stack->span <= wait->ts + (wait->end - wait->ts) / 2
			? stack->frames
			: 0;

	cursor_close(cursor, NULL);
	return frames;
}

/* Without frame pointers, the kernel's view of a program's stack is short, or wrong. */
static void drop_user_frames(const struct store *store, GArray *sites)
{
	guint count = 0;

	while (count < sites->len && site_at(store, sites, count)->flags & SITE_KERNEL)
		count++;
	g_array_set_size(sites, count);
}

static bool wait_at(struct store *store, int64_t thread, int64_t ts, struct interval *wait)
{
	return store->catalog->trace.recorded & (RECORDED_STACKS | RECORDED_CALLS) &&
	       lane_interval_at(store, lane_id(LANE_THREAD, thread), ts, wait) &&
	       state_is_wait(wait->info.state);
}

static void add_user_frames(struct store *store, int64_t thread, int64_t ts, int64_t unwound,
			    GArray *sites)
{
	g_autoptr(GArray) better = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	/* Traced calls have Python's frames, which no unwinder sees. */
	stack_of_calls(store, thread, ts, better);
	if (!better->len)
		stack_unpack(store, unwound, better);
	if (!better->len)
		return;
	drop_user_frames(store, sites);
	g_array_append_vals(sites, better->data, better->len);
}

void stack_of_sleeper(struct store *store, int64_t thread, int64_t ts, GArray *sites)
{
	struct interval wait, before;

	if (!wait_at(store, thread, ts, &wait))
		return;

	int64_t frames = nearest(store, thread, STACK_AT_SWITCH, wait.ts, 0,
				 MIN(NEARBY, wait.end - wait.ts));

	if (!frames && wait.info.label &&
	    lane_interval_at(store, lane_id(LANE_THREAD, thread), wait.ts - 1, &before))
		frames = nearest(store, thread, STACK_AT_ENTRY, before.ts, 0, wait.ts - before.ts);
	stack_unpack(store, frames, sites);
	add_user_frames(store, thread, ts, reported(store, thread, &wait), sites);
}

void stack_of_waker(struct store *store, int64_t thread, int64_t ts, GArray *sites)
{
	struct interval wait;

	if (!wait_at(store, thread, ts, &wait) || !wait.info.peer ||
	    outlasts_cut(store->catalog, wait.end))
		return;
	stack_unpack(store,
		     nearest(store, wait.info.peer, STACK_AT_WAKING, wait.end, 0, NEARBY / 10),
		     sites);
	add_user_frames(store, wait.info.peer, wait.end, 0, sites);
}

static bool is_interrupt_entry(const char *name)
{
	return g_regex_match_simple("^(asm_|apic_timer_interrupt|el[01]\\w*_irq$|__irq_(svc|usr))",
				    name, G_REGEX_RAW, 0);
}

void stack_of_clue(struct store *store, const struct clue_record *clue, GArray *sites)
{
	int64_t end = clue->head.ts + clue->head.dur;

	stack_unpack(store,
		     clue->frames ? clue->frames
				  : nearest(store, clue->head.thread, STACK_AT_EVENT, end, 0,
					    NEARBY / 10),
		     sites);
	for (guint i = 0; i < sites->len && clue->evidence == EVIDENCE_INFERRED; i++)
		if (is_interrupt_entry(site_name(store, g_array_index(sites, uint32_t, i)))) {
			g_array_remove_range(sites, 0, i + 1);
			break;
		}
}

bool stack_render(struct store *store, const GArray *sites, enum notation notation, GString *out)
{
	for (guint i = 0; i < sites->len; i++) {
		const char *name = site_name(store, g_array_index(sites, uint32_t, i));

		if (notation != NOTATION_JSON) {
			g_string_append(g_string_append(out, i ? " < " : ""), name);
			continue;
		}
		text_append_json(g_string_append_c(out, i ? ',' : '['), name, strlen(name));
		g_string_append(out, i + 1 == sites->len ? "]" : "");
	}
	return sites->len > 0;
}

/* 3 for a program's own function, down to 0 for a frame that says nothing. */
static int worth_of(struct store *store, const struct site_row *site)
{
	const char *name = site ? store_string_or(store, site->name, "") : "";

	if (!site || site->flags & SITE_TRACER || strstr(name, "schedule") ||
	    g_str_has_prefix(name, "0x"))
		return 0;
	if (site->flags & SITE_KERNEL)
		return 1;
	return site->flags & SITE_NAMED &&
			       !strstr(store_string_or(store, site->module, ""), "/libc.so") &&
			       *name != '_'
		       ? 3
		       : 2;
}

bool stack_describe(GString *out, struct store *store, stack_finder find, int64_t thread,
		    int64_t ts, const char *lead)
{
	g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	int best = 1, told = 0;

	find(store, thread, ts, sites);
	for (guint i = 0; i < sites->len; i++)
		best = MAX(best, worth_of(store, site_at(store, sites, i)));
	for (guint i = 0; i < sites->len && told < TOLD_FRAMES; i++) {
		const struct site_row *site = site_at(store, sites, i);

		if (worth_of(store, site) != best)
			continue;

		g_autofree char *line =
			!told && site->place && best > 1
				? g_path_get_basename(store_string_or(store, site->place, "?"))
				: NULL;

		g_string_append_printf(out, "%s%s", told++ ? " < " : lead,
				       store_string_or(store, site->name, "?"));
		if (line)
			g_string_append_printf(out, " (%s)", line);
	}
	return told > 0;
}

bool samples_describe(GString *out, struct store *store, int64_t thread, int64_t from, int64_t to,
		      const char *lead)
{
	if (!(store->catalog->trace.recorded & RECORDED_SAMPLES))
		return false;

	g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct cursor *cursor = open_stacks(store, from, to);
	struct intmap counts = { 0 };
	uint64_t all = 0, most = 0;
	int64_t hottest = 0;

	for (const struct stack_record *stack; (stack = (const void *)cursor_next(cursor));) {
		if (stack->head.thread != thread || stack->kind != STACK_SAMPLED)
			continue;
		stack_unpack(store, stack->frames, g_array_set_size(sites, 0));
		all++;
		if (!sites->len || !(site_at(store, sites, 0)->flags & SITE_NAMED))
			continue;

		int64_t name = site_at(store, sites, 0)->name;
		uint64_t count = intmap_get(&counts, (uint64_t)name) + 1;

		intmap_set(&counts, (uint64_t)name, count);
		hottest = count > most ? name : hottest;
		most = MAX(most, count);
	}
	cursor_close(cursor, NULL);
	intmap_clear(&counts);
	if (most)
		g_string_append_printf(out, "%s%s (%" PRIu64 " of %" PRIu64 " samples)", lead,
				       store_string_or(store, hottest, "?"), most, all);
	return most > 0;
}

int64_t get_site_name(struct store *store, const int64_t *row, size_t slot)
{
	const struct site_row *site = catalog_site(store->catalog, row[slot]);

	return site ? site->name : 0;
}

int64_t get_site_place(struct store *store, const int64_t *row, size_t slot)
{
	const struct site_row *site = catalog_site(store->catalog, row[slot]);

	return site ? site->place : 0;
}

int64_t get_site_module(struct store *store, const int64_t *row, size_t slot)
{
	const struct site_row *site = catalog_site(store->catalog, row[slot]);

	return site ? site->module : 0;
}

static bool render_found(struct store *store, const int64_t *row, stack_finder find,
			 enum notation notation, GString *out)
{
	g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	if (notation != NOTATION_JSON)
		return stack_describe(out, store, find, row[SLOT_THREAD], row[SLOT_TS], "");
	find(store, row[SLOT_THREAD], row[SLOT_TS], sites);
	return stack_render(store, sites, notation, out);
}

bool render_sleeper_stack(struct store *store, const int64_t *row, enum notation notation,
			  GString *out)
{
	return render_found(store, row, stack_of_sleeper, notation, out);
}

bool render_waker_stack(struct store *store, const int64_t *row, enum notation notation,
			GString *out)
{
	return render_found(store, row, stack_of_waker, notation, out);
}
