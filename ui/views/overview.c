#include "ui/views/overview.h"

#include "report/provisional.h"
#include "ui/views/explanation.h"
#include "ui/views/overview_layout.h"
#include "ui/widgets/strip.h"

struct overview_job {
	struct job job;
	unsigned generation;
	bool wants_findings;
	struct overview *overview;
};

struct overview_view {
	struct view view;
	struct overview_job *pending, *shown; /* either may be NULL */
	int current;
	GArray *item_at;
	bool was_cancelled;
};

static void run(struct job *job, struct store *store)
{
	struct overview_job *own = (struct overview_job *)job;
	struct scan scan = scan_all();

	scan.progress = &job->progress;
	provisional_narrow(store->catalog, &scan);
	own->overview = overview_new(store, &scan, own->wants_findings);
}

static void clear(struct job *job)
{
	overview_free(((struct overview_job *)job)->overview);
}

static const struct overview *overview_of(const struct view *view)
{
	const struct overview_job *shown = ((const struct overview_view *)view)->shown;

	return shown ? shown->overview : NULL;
}

/* With no problem the workload comes first, unless a span of its own stands out. */
static int first_item(const struct overview *overview)
{
	const struct overview_finding *first =
		finding_at(overview, overview_first_finding(overview));

	return first && first->finding.kind == FINDING_SLOW_SPAN ? overview_first_finding(overview)
								 : 0;
}

void overview_view_update(struct view *view, bool wants_findings)
{
	struct overview_view *own = (struct overview_view *)view;

	if (job_is_done(own->pending) &&
	    (own->pending->job.error || own->pending->job.progress.cancelled)) {
		own->was_cancelled = own->pending->generation == view->ui->generation;
		job_drop(g_steal_pointer(&own->pending));
	} else if (job_is_done(own->pending)) {
		own->current = overview_view_count(view) < 0 ? first_item(own->pending->overview)
							     : own->current;
		job_drop(own->shown);
		own->shown = g_steal_pointer(&own->pending);
	}
	if (own->pending || own->was_cancelled ||
	    (own->shown && own->shown->generation == view->ui->generation &&
	     own->shown->wants_findings >= wants_findings))
		return;
	/* A trace that grows is read again only while the overview is on show. */
	if (!view->has_focus && (!wants_findings || overview_view_count(view) >= 0))
		return;
	own->pending = g_new0(struct overview_job, 1);
	*own->pending =
		(struct overview_job){ { run, clear }, view->ui->generation, wants_findings };
	ui_submit(view->ui, QUEUE_SLOW, &own->pending->job);
}

int overview_view_count(const struct view *view)
{
	return overview_of(view) && overview_of(view)->findings
		       ? (int)overview_of(view)->findings->len
		       : -1;
}

static int item_count(const struct overview *overview)
{
	return overview ? overview_first_program(overview) + (int)overview->programs->len : 0;
}

static const struct overview_finding *current_finding(const struct view *view)
{
	return overview_of(view) ? finding_at(overview_of(view),
					      ((const struct overview_view *)view)->current)
				 : NULL;
}

const struct finding *overview_view_finding(const struct view *view)
{
	return current_finding(view) ? &current_finding(view)->finding : NULL;
}

/* A program stands for the life of its busiest thread. */
static bool current_row(struct view *view, struct pointed *row)
{
	const struct overview *overview = overview_of(view);
	int current = ((struct overview_view *)view)->current;

	if (current >= item_count(overview))
		return false;
	if (current < overview_first_program(overview)) {
		*row = (struct pointed){
			current_finding(view)
				? current_finding(view)->line.head
				: g_array_index(overview->story, struct explanation_line, 0).head
		};
		return true;
	}

	const struct program *program = &g_array_index(overview->programs, struct overview_program,
						       current - overview_first_program(overview))
						 .program;
	const struct thread_entry *thread = catalog_thread(ui_catalog(view->ui), program->thread);

	if (thread)
		*row = (struct pointed){ { thread->ts,
					   thread_end(ui_catalog(view->ui), thread) - thread->ts,
					   thread->id, 0 },
					 .is_life = true };
	return thread != NULL;
}

void overview_view_point(struct view *view)
{
	struct pointed row;

	if (!current_row(view, &row))
		return;
	explanation_pin(view->ui, current_finding(view)
					  ? &current_finding(view)->line
					  : &(struct explanation_line){ .cpu = NO_CPU });
	explanation_point(view->ui, &row.head);
}

bool overview_view_step(struct view *view, int step)
{
	struct overview_view *own = (struct overview_view *)view;
	const struct overview_finding *finding = current_finding(view);
	struct range selection = view->ui->place.selection;
	/* The current one comes first, unless it is framed already. */
	int next = !finding ? overview_first_finding(overview_of(view))
			    : own->current + (selection.from == finding->line.head.ts &&
							      selection.to - selection.from ==
								      finding->line.head.dur
						      ? step
						      : 0);

	if (!finding_at(overview_of(view), next))
		return false;
	own->current = next;
	explanation_frame(view->ui, &current_finding(view)->line);
	ui_say(view->ui, "%" PRId64 "/%d %s", current_finding(view)->finding.worst.head.id,
	       overview_view_count(view), current_finding(view)->line.text);
	return true;
}

static void refresh(struct view *view)
{
	struct overview_view *own = (struct overview_view *)view;

	own->current = CLAMP(own->current, 0, MAX(item_count(overview_of(view)) - 1, 0));
}

static void draw(struct view *view, struct canvas canvas)
{
	struct overview_view *own = (struct overview_view *)view;

	g_array_set_size(own->item_at, (guint)canvas.height);
	for (int y = 0; y < canvas.height; y++)
		g_array_index(own->item_at, int, y) = -1;
	if (overview_of(view))
		overview_draw(&(struct overview_look){ view->ui, overview_of(view), own->current,
						       (void *)own->item_at->data },
			      canvas);
	else
		draw_notice(canvas, own->was_cancelled
					    ? "Cancelled. Enter reads it again."
					    : "Reading… 2 shows the timeline meanwhile.");
}

static void open_item(struct view *view)
{
	struct pointed row;

	if (!current_row(view, &row))
		return;
	if (current_finding(view)) {
		explanation_frame(view->ui, &current_finding(view)->line);
	} else {
		ui_remember(view->ui);
		ui_show(view->ui, (struct range){ row.head.ts, row.head.ts + row.head.dur });
		overview_view_point(view);
	}
	ui_post_request(view->ui, REQUEST_COMMAND, "timeline");
}

static bool act(struct view *view, enum action action)
{
	struct overview_view *own = (struct overview_view *)view;
	int step = action_step(action, view->height / 3);

	if (action == ACT_OPEN && own->was_cancelled) {
		own->was_cancelled = false;
	} else if (action == ACT_OPEN) {
		open_item(view);
	} else if (step) {
		own->current =
			CLAMP(own->current + step, 0, MAX(item_count(overview_of(view)) - 1, 0));
		overview_view_point(view);
	}
	return step || action == ACT_OPEN;
}

static int rows_to(const struct view *view, int y)
{
	const struct overview_view *own = (const struct overview_view *)view;
	int item = (guint)y < own->item_at->len ? g_array_index(own->item_at, int, y) : -1;

	return item < 0 ? 0 : item - own->current;
}

static void draw_hints(struct view *view, struct canvas line)
{
	if (!item_count(overview_of(view)))
		draw_hint_line(line, NULL, "2 timeline  6 events  0 more tables  R report  ? help");
	else if (current_finding(view))
		draw_hint_line(line, NULL,
			       "Enter show it  y proof  c path  R report  2 timeline  / find a "
			       "thread  ? help");
	else
		draw_hint_line(line, NULL,
			       "Enter show it  y why  c path  R report  2 timeline  / find a "
			       "thread  ? help");
}

static void change_store(struct view *view, const struct thread_map *map G_GNUC_UNUSED)
{
	struct overview_view *own = (struct overview_view *)view;

	job_drop(g_steal_pointer(&own->pending));
	job_drop(g_steal_pointer(&own->shown));
	own->current = 0;
	own->was_cancelled = false;
}

static void overview_view_free(struct view *view)
{
	struct overview_view *own = (struct overview_view *)view;

	job_drop(own->pending);
	job_drop(own->shown);
	g_array_unref(own->item_at);
	g_free(own);
}

struct view *overview_view_new(struct ui_state *ui)
{
	static const struct view_ops ops = { refresh,
					     draw,
					     act,
					     overview_view_free,
					     .draw_hints = draw_hints,
					     .rows_to = rows_to,
					     .row = current_row,
					     .change_store = change_store };
	struct overview_view *own = g_new0(struct overview_view, 1);

	*own = (struct overview_view){ { &ops, ui },
				       .item_at = g_array_new(FALSE, FALSE, sizeof(int)) };
	return &own->view;
}
