#include "ui/timeline/lane_painter.h"

#include "ui/timeline/gauge.h"
#include "ui/widgets/bars.h"
#include "ui/widgets/strip.h"

uint64_t lane_row_cells_key(const struct lane_list *list, const struct lane_row *row)
{
	const struct node *node = lane_list_node(list, row);
	bool is_sum = node && (node->kind != NODE_THREAD || lane_list_is_folded(list, node));

	return hash_step(lane_list_key(list, row),
			 is_sum ? hash_step(node->end - (uint64_t)row->id, (uint64_t)node->thread)
				: 0);
}

int64_t lane_row_marks(const struct lane_list *list, const struct ui_state *ui,
		       const struct lane_row *row)
{
	const struct thread_entry *thread =
		catalog_thread(ui_catalog(ui), lane_list_thread(list, row));

	return thread && thread->flags & THREAD_MARKS ? call_lane_id(thread->id, MARKS_DEPTH)
						      : NONE;
}

static bool shows_calls(const struct lane_list *list, const struct lane_row *row)
{
	return lane_list_lane(list, row) != NONE &&
	       lane_list_lane(list, row) % LANE_KINDS == LANE_CALLS;
}

static const struct host_row *host_of(const struct ui_state *ui, int64_t id)
{
	return catalog_row(ui_catalog(ui), ROWS_HOSTS, id);
}

static void append_host(const struct ui_state *ui, int64_t id, const char *after, GString *out)
{
	if (catalog_count(ui_catalog(ui), ROWS_HOSTS) > 1 && host_of(ui, id))
		g_string_append_printf(
			out, "%s%s", store_string_or(ui->store, host_of(ui, id)->name, ""), after);
}

static void append_group_name(const struct ui_state *ui, const struct node *node, GString *out)
{
	const struct thread_entry *member = catalog_thread(ui_catalog(ui), node->thread);
	const char *name = store_string_or(ui->store, member->name, "unnamed");
	size_t len = family_name_length(member, name);

	if (node->kind == NODE_HOST)
		append_host(ui, member->host, "", out);
	else if (node->kind == NODE_KERNEL)
		g_string_append(out, "kernel");
	else
		g_string_append_printf(out, "%.*s%s", (int)len, name, name[len] ? "*" : "");
}

void lane_row_name(const struct lane_list *list, const struct ui_state *ui,
		   const struct lane_row *row, GString *out)
{
	const struct thread_entry *thread =
		catalog_thread(ui_catalog(ui), lane_list_thread(list, row));
	int64_t lane = lane_list_lane(list, row);

	if (thread) {
		g_string_append(out, store_string_or(ui->store, thread->name, "unnamed"));
	} else if (row->type == ROW_NODE) {
		append_group_name(ui, lane_list_node(list, row), out);
	} else if (shows_calls(list, row)) {
		struct depths depths = thread_call_depths(
			ui_catalog(ui), catalog_thread(ui_catalog(ui), lane_thread(lane)));

		g_string_append_printf(out, "depth %" PRId64,
				       (lane - call_lane_id(lane_thread(lane), depths.first)) /
					       LANE_KINDS);
	} else if (row->type == ROW_COUNTERS || row->type == ROW_IDLE) {
		g_string_append(out, row->type == ROW_IDLE ? "idle in view" : "counters");
	} else if (lane_list_counter(list, ui, row)) {
		if (lane_list_counter(list, ui, row)->kind != COUNTER_SPANS ||
		    !lane_list_counter(list, ui, row)->thread)
			append_host(ui, lane_list_counter(list, ui, row)->host, " ", out);
		gauge_name(ui, lane_list_counter(list, ui, row), out);
	} else if (row->type == ROW_ALL_CPUS) {
		append_host(ui, row->id, " ", out);
		g_string_append(out, "all CPUs");
	} else {
		append_host(ui, cpu_host(lane / LANE_KINDS), " ", out);
		g_string_append_printf(out, "CPU %" PRId64, cpu_number(lane / LANE_KINDS));
	}
}

static void append_branch(const struct lane_list *list, const struct ui_state *ui,
			  const struct lane_row *row, int indent, GString *out)
{
	const struct node *node = lane_list_node(list, row);

	if (row->type == ROW_CPU && ui_is_pinned(ui, lane_id(LANE_CPU, row->id)))
		g_string_append(out, "◆ ");
	if (row->type == ROW_PIN || row->type == ROW_ALL_CPUS)
		g_string_append(out, row->type == ROW_PIN    ? "◆ "
				     : list->shows_every_cpu ? "▾ "
							     : "▸ ");
	if (row->type == ROW_COUNTERS || row->type == ROW_COUNTER)
		g_string_append(out, row->type == ROW_COUNTER    ? "  "
				     : list->shows_every_counter ? "▾ "
								 : "▸ ");
	if (row->type == ROW_IDLE)
		g_string_append(out, list->shows_idle ? "▾ " : "▸ ");
	if (row->type == ROW_COUNTER && lane_list_counter(list, ui, row)->kind == COUNTER_SPANS &&
	    lane_list_counter(list, ui, row)->thread)
		g_string_append(out, "  ");
	if (row->type == ROW_CALLS)
		g_string_append(out, "      ");
	if (!node || list->ranking)
		return;
	int step = ui->label_width >= 34 ? 2 : 1;

	g_string_append_printf(out, "%*s",
			       MIN(MAX(node->depth - indent, 0) * step, ui->label_width / 3), "");
	if (lane_list_has_children(list, node))
		g_string_append(out, lane_list_is_folded(list, node) ? "▸ " : "▾ ");
	else
		g_string_append(out, !node->depth ? "  " : node->is_last ? "└ " : "├ ");
}

static void append_number(const struct lane_list *list, const struct ui_state *ui,
			  const struct lane_row *row, GString *out)
{
	const struct thread_entry *thread =
		catalog_thread(ui_catalog(ui), lane_list_thread(list, row));

	if (thread && (row->measure == NONE || ui->label_width >= 30))
		g_string_append_printf(out, "%d", thread->tid);
	if (row->measure != NONE)
		g_string_append_printf(out, out->len ? " %8s" : "%s",
				       format_duration(row->measure).text);
	else if (row->type == ROW_ALL_CPUS && host_of(ui, row->id))
		g_string_append_printf(out, "×%" PRId64, host_of(ui, row->id)->cpus);
	else if (row->type == ROW_COUNTERS || row->type == ROW_IDLE)
		g_string_append_printf(out, "×%" PRId64, row->id);
	else if (!thread && row->type == ROW_NODE)
		g_string_append_printf(out, "×%d", lane_list_node(list, row)->members);
}

static void draw_lane(const struct lane_list *list, const struct ui_state *ui,
		      const struct lane_row *row, const struct cell *cells, int count,
		      struct canvas area)
{
	const struct node *node = lane_list_node(list, row);
	const struct thread_entry *thread =
		catalog_thread(ui_catalog(ui), node ? node->thread : lane_list_thread(list, row));
	int64_t cpu =
		row->type == ROW_ALL_CPUS ? EVERY_CPU : lane_list_lane(list, row) / LANE_KINDS;
	const struct host_row *host = host_of(ui, thread             ? thread->host
						  : cpu == EVERY_CPU ? row->id
								     : cpu_host(cpu));

	/* Without switches a thread has no states, and its lane is left to its marks. */
	if (!host || (thread && !list->has_states))
		return;
	strip_paint(ui, area, thread ? LANE_THREAD : LANE_CPU, cells, count,
		    row->type == ROW_ALL_CPUS ? (int)MAX(host->cpus, 1) : 1);
	if (!thread)
		strip_mark_stalls(ui, area, host->id, cpu);
	strip_mark_gaps(ui, area, host->id, thread ? EVERY_CPU : cpu, thread != NULL);
}

void lane_row_draw(const struct lane_list *list, const struct ui_state *ui,
		   const struct cell_cache *cache, const struct lane_row *row, struct row_look look,
		   struct canvas line)
{
	g_autoptr(GString) name = g_string_new(NULL);
	g_autoptr(GString) number = g_string_new(NULL);
	const struct counter_row *counter = lane_list_counter(list, ui, row);
	bool is_heading = row->type == ROW_NODE ? lane_list_node(list, row)->kind >= NODE_KERNEL
						: !counter && row->type != ROW_CALLS;
	const struct thread_entry *thread =
		catalog_thread(ui_catalog(ui), lane_list_thread(list, row));
	int count;
	const struct cell *cells = cell_cache_get(cache, lane_row_cells_key(list, row), &count);

	append_branch(list, ui, row, look.indent, name);
	lane_row_name(list, ui, row, name);
	append_number(list, ui, row, number);
	if (counter && counter->kind == COUNTER_SPANS)
		strip_paint(ui, strip_area(ui, line), LANE_COUNTER, cells, count, 1);
	else if (counter)
		gauge_paint(ui, counter, cells, count, strip_area(ui, line), number);
	else if (shows_calls(list, row))
		bars_paint_calls(ui, strip_area(ui, line), cells, count);
	else if (row->type != ROW_COUNTERS && row->type != ROW_IDLE)
		draw_lane(list, ui, row, cells, count, strip_area(ui, line));
	cells = cell_cache_get(cache, lane_row_cells_key(list, row) + 1, &count);
	bars_paint_marks(strip_area(ui, line), cells, count);
	strip_heading(ui, line, name->str, number->str,
		      (is_heading ? LOOK_BOLD : 0) |
			      (thread && list->has_states ? process_ink(thread) : INK_PLAIN),
		      look.is_current, look.has_focus);

	strip_overlay(ui, strip_area(ui, line), look.is_current);
}
