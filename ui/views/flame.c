#include "ui/views/flame.h"

#include "analysis/flame.h"
#include "analysis/stacks.h"
#include "base/text.h"
#include "report/doctor.h"
#include "report/folded_stacks.h"
#include "ui/table/saver.h"
#include "ui/widgets/bars.h"
#include "ui/widgets/strip.h"

struct flame_job {
	struct job job;
	struct scan scan;
	unsigned generation;
	GArray *nodes;
};

struct flame_view {
	struct view view;
	struct flame_job *job;
	struct save_job *save_job;
	enum flame_weight weight;
	guint current, root; /* `root` fills the width */
};

static void run(struct job *job, struct store *store)
{
	struct flame_job *own = (struct flame_job *)job;
	struct scan scan = own->scan;

	scan.progress = &job->progress;
	own->nodes = flame_build(store, &scan);
}

static void clear(struct job *job)
{
	g_clear_pointer(&((struct flame_job *)job)->nodes, g_array_unref);
	thread_set_unref(((struct flame_job *)job)->scan.threads);
}

/* NULL until the graph has come. */
static const struct flame_node *node_at(const struct flame_view *own, guint index)
{
	return job_is_done(own->job) && !own->job->job.error
		       ? &g_array_index(own->job->nodes, struct flame_node, index)
		       : NULL;
}

static int64_t weight_of(const struct flame_view *own, guint index)
{
	return node_at(own, index)->total[own->weight];
}

/* The sibling next to `from`, heaviest first: the first if `from` is 0, and 0 if there is none. */
static guint next_child(const struct flame_view *own, guint parent, guint from, int direction)
{
	guint best = 0;

	for (guint at = node_at(own, parent)->first_child; at;
	     at = node_at(own, at)->next_sibling) {
		int order =
			from ? compare_ints(weight_of(own, from), weight_of(own, at)) : direction;
		int against_best =
			best ? compare_ints(weight_of(own, best), weight_of(own, at)) : 0;

		order = order ? order : compare_ints(at, from);
		against_best = against_best ? against_best : compare_ints(at, best);
		if (weight_of(own, at) > 0 && order == direction &&
		    (!best || against_best == -direction))
			best = at;
	}
	return best;
}

static void refresh(struct view *view)
{
	struct flame_view *own = (struct flame_view *)view;
	struct scan scan = ui_scan(view->ui);
	const struct flame_job *job = own->job;

	save_refresh(view->ui, &own->save_job);
	if (job && job->scan.from == scan.from && job->scan.to == scan.to &&
	    job->scan.threads == scan.threads &&
	    (job->generation == view->ui->generation || !job_is_done(job)))
		return;
	job_drop(own->job);
	thread_set_ref(scan.threads);
	own->job = g_new0(struct flame_job, 1);
	*own->job = (struct flame_job){ { run, clear }, scan, view->ui->generation };
	own->current = own->root = 0;
	ui_submit(view->ui, QUEUE_SLOW, &own->job->job);
}

static const char *name_of(const struct flame_view *own, guint index)
{
	return index ? store_string_or(own->view.ui->store, node_at(own, index)->name, "unknown")
		     : "all";
}

static int depth_below(const struct flame_view *own, guint index, guint above)
{
	int depth = 0;

	for (; index != above && index; index = node_at(own, index)->parent)
		depth++;
	return index == above ? depth : -1;
}

struct placed {
	guint node;
	int y;
	double x;
};

static void draw_graph(const struct flame_view *own, struct canvas canvas)
{
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct placed));
	double scale = canvas.width / (double)weight_of(own, own->root);

	g_array_append_vals(
		pending,
		&(struct placed){
			own->root,
			MIN(canvas.height - 2 - depth_below(own, own->current, own->root), 0) },
		1);
	while (pending->len) {
		struct placed at = g_array_index(pending, struct placed, pending->len - 1);
		int from = (int)(at.x + 0.5),
		    to = (int)(at.x + scale * (double)weight_of(own, at.node) + 0.5);
		const char *name = name_of(own, at.node);

		g_array_set_size(pending, pending->len - 1);
		if (at.y >= 0)
			bars_paint(canvas_line(canvas, at.y), from, to, name,
				   at.node == own->current ? INK_PLAIN | LOOK_BOLD
							   : bars_ink(name));
		if (at.y >= 0 && at.node == own->current)
			canvas_put(canvas, MIN(from, canvas.width - 1), at.y, '>',
				   LOOK_BOLD | LOOK_REVERSE);
		for (guint child = next_child(own, at.node, 0, 1);
		     child && at.y + 1 < canvas.height &&
		     scale * (double)weight_of(own, child) >= 0.5;
		     child = next_child(own, at.node, child, 1)) {
			g_array_append_vals(pending, &(struct placed){ child, at.y + 1, at.x }, 1);
			at.x += scale * (double)weight_of(own, child);
		}
	}
}

static void draw(struct view *view, struct canvas canvas)
{
	const struct flame_view *own = (const struct flame_view *)view;
	const struct catalog *catalog = ui_catalog(view->ui);
	g_autofree char *advice = catalog->trace.recorded & RECORDED_STACKS
					  ? NULL
					  : doctor_explain(view->ui->store, RECORDED_CALLS);

	if (node_at(own, 0) && weight_of(own, own->root) > 0)
		draw_graph(own, canvas);
	else
		draw_notice(canvas, advice                   ? advice
				    : !job_is_done(own->job) ? "Reading… Esc cancels."
				    : own->job->job.error    ? "Cancelled."
							     : "No such time here. > weighs by "
							       "another; x clears the selection.");
}

static void show_longest(const struct flame_view *own)
{
	const struct head *head = &node_at(own, own->current)->longest;

	if (!catalog_thread(ui_catalog(own->view.ui), head->thread))
		return;
	own->view.ui->place.thread = head->thread;
	ui_set_cursor(own->view.ui, head->ts + head->dur / 2);
}

static bool move(struct flame_view *own, enum action action)
{
	guint parent = node_at(own, own->current)->parent, next = 0;

	if (action == ACT_UP || action == ACT_FIRST)
		own->current = action == ACT_UP ? parent : 0;
	else if (action == ACT_DOWN)
		next = next_child(own, own->current, 0, 1);
	else if (action == ACT_LEFT || action == ACT_RIGHT)
		next = own->current
			       ? next_child(own, parent, own->current, action == ACT_LEFT ? -1 : 1)
			       : 0;
	else
		return false;
	own->current = next ? next : own->current;
	if (depth_below(own, own->current, own->root) < 0)
		own->root = own->current;
	show_longest(own);
	return true;
}

static bool act(struct view *view, enum action action)
{
	struct flame_view *own = (struct flame_view *)view;

	if (!node_at(own, 0))
		return false;
	if (action == ACT_SORT_NEXT || action == ACT_SORT_PREVIOUS) {
		own->weight = (own->weight + (action == ACT_SORT_NEXT ? 1 : FLAME_WEIGHTS - 1)) %
			      FLAME_WEIGHTS;
		own->current = own->root = 0;
	} else if (action == ACT_OPEN || (action == ACT_BACK && own->root)) {
		own->root = action == ACT_OPEN ? own->current : 0;
	} else if (action == ACT_SAVE) {
		ui_post_request(view->ui, REQUEST_PROMPT, "save ");
	} else {
		return move(own, action);
	}
	return true;
}

static void title(struct view *view, GString *out)
{
	static const char *const weights[FLAME_WEIGHTS] = { "wall", "on-CPU", "blocked" };

	g_string_append_printf(out, "Flame graph by %s time",
			       weights[((const struct flame_view *)view)->weight]);
	ui_describe_scope(view->ui, ui_selection(view->ui), true, out);
}

static void describe(struct view *view, GString *what, GString *why)
{
	const struct flame_view *own = (const struct flame_view *)view;
	const struct flame_node *node = node_at(own, own->current);

	if (!node || weight_of(own, 0) <= 0)
		return;

	int64_t site = node->site;

	g_string_append_printf(
		what, "%s %s", name_of(own, own->current),
		store_string_or(view->ui->store, get_site_place(view->ui->store, &site, 0), ""));
	g_string_append_printf(why, "%s, %.1f%% of all · %s in itself",
			       format_duration(node->total[own->weight]).text,
			       100 * (double)node->total[own->weight] / (double)weight_of(own, 0),
			       format_duration(node->self[own->weight]).text);
	if (node->count)
		g_string_append_printf(why, " · %s time%s, the longest %s",
				       format_count(node->count).text, text_plural(node->count),
				       format_duration(node->longest.dur).text);
}

static void draw_hints(struct view *view G_GNUC_UNUSED, struct canvas line)
{
	draw_hint_line(line, NULL,
		       "arrows move  Enter widen  > wall, CPU, blocked  S save  / search  O "
		       "maximise  ? help");
}

static const char *text_at(const struct view *view, int index)
{
	const struct flame_view *own = (const struct flame_view *)view;

	return weight_of(own, (guint)index) > 0 ? name_of(own, (guint)index) : "";
}

static void search(struct view *view, const char *text, int direction, bool is_new)
{
	struct flame_view *own = (struct flame_view *)view;
	int current = (int)own->current;

	if (!node_at(own, 0) ||
	    !view_search(view, (struct listing){ text_at, (int)own->job->nodes->len, &current },
			 text, direction, is_new))
		return;
	own->current = (guint)current;
	own->root = 0;
	show_longest(own);
}

static bool write_folded(struct save_job *save, struct store *store, FILE *file,
			 GError **error G_GNUC_UNUSED)
{
	struct scan scan = save->query.scan;

	scan.progress = &save->job.progress;

	g_autoptr(GArray) nodes = flame_build(store, &scan);

	flame_write_folded(file, store, nodes, (enum flame_weight)save->detail);
	return true;
}

static bool command(struct view *view, const char *name, const char *argument)
{
	struct flame_view *own = (struct flame_view *)view;

	if (!g_str_has_prefix(name, "save"))
		return false;
	if (!*argument || own->save_job)
		ui_say(view->ui, *argument ? "The last file is still being saved."
					   : "Name a file, such as stacks.folded.");
	else
		own->save_job = save_start(
			view->ui, &(struct table_query){ .scan = ui_scan(view->ui) }, argument,
			g_str_has_suffix(name, "!"), write_folded, own->weight);
	return true;
}

static void change_store(struct view *view, const struct thread_map *map G_GNUC_UNUSED)
{
	job_drop(g_steal_pointer(&((struct flame_view *)view)->job));
}

static void flame_free(struct view *view)
{
	job_drop(((struct flame_view *)view)->job);
	job_drop(((struct flame_view *)view)->save_job);
	g_free(view);
}

struct view *flame_new(struct ui_state *ui)
{
	static const struct view_ops ops = {
		refresh,  draw,       act,    flame_free,         title,
		describe, draw_hints, search, .command = command, .change_store = change_store
	};
	struct flame_view *own = g_new0(struct flame_view, 1);

	own->view = (struct view){ &ops, ui };
	return &own->view;
}
