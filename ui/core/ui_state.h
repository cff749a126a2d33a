/* What all panes share: one range, one cursor, one selection and one current thread. */
#pragma once

#include "analysis/cells.h"
#include "base/units.h"
#include "query/table.h"
#include "ui/core/jobs.h"

struct range {
	int64_t from, to;
};

static inline bool range_is_empty(struct range range)
{
	return range.to <= range.from;
}

static inline bool range_holds(struct range range, int64_t ts)
{
	return ts >= range.from && ts < range.to;
}

static inline bool ranges_equal(struct range a, struct range b)
{
	return a.from == b.from && a.to == b.to;
}

/* A position in the trace. Undo and bookmarks restore one. */
struct place {
	struct range view, selection;
	int64_t cursor, thread;
};

/* Something that a view asks of the browser, which alone knows the other views. */
enum ui_request {
	REQUEST_NONE,
	REQUEST_TIMELINE,
	REQUEST_PATH,
	REQUEST_PAGE,
	REQUEST_COMMAND,
	REQUEST_PROMPT
};

struct ui_state {
	struct store *store; /* for names and single look-ups; scans are for jobs */
	struct jobs *jobs;
	unsigned generation; /* changes when more of the trace has been indexed */

	struct place place;
	GArray *history;
	int64_t anchor; /* where the selection that is being made began, or NONE */
	int64_t path_thread;

	struct thread_set *only; /* the threads that `i` chose, or NULL for all */
	char *only_name;
	GArray *pins;    /* lane ids */
	guint auto_pins; /* how many of the first `pins` came from ui_auto_pin() */
	unsigned pin_changes;
	GArray *bookmarks; /* their times */
	bool has_read_bookmarks;
	GArray *stalls; /* of struct clue_record: those to be marked, longest first */

	int label_width, columns; /* of every lane */
	bool is_wall_clock;
	char *message;

	enum ui_request request;
	char *request_text;
};

void ui_init(struct ui_state *ui);
void ui_clear(struct ui_state *ui);

static inline const struct catalog *ui_catalog(const struct ui_state *ui)
{
	return ui->store->catalog;
}

static inline struct grid ui_grid(const struct ui_state *ui)
{
	return (struct grid){ ui->place.view.from, ui->place.view.to, ui->columns };
}

/* Call it whenever the store has gained rows. */
void ui_note_growth(struct ui_state *ui);

/* The whole trace, with the part that is still to be indexed. */
struct range ui_extent(const struct ui_state *ui);

/* The stretch of a provisional store. Empty for any other. */
struct range provisional_range(const struct catalog *catalog);

/* The stretch that all kernel streams cover. */
struct range ui_covered(const struct ui_state *ui);

/* The selection, once it is finished. Else empty. */
struct range ui_selection(const struct ui_state *ui);

/* What the critical path covers: the selection, or else its thread's life. */
struct range ui_path_range(const struct ui_state *ui);

/* A scan of the selection, or else of all that is indexed, and of the threads that `i` chose. */
struct scan ui_scan(const struct ui_state *ui);

void ui_submit(struct ui_state *ui, enum job_queue queue, struct job *job);

/* Shows as much of `view` as the trace has, and brings the cursor inside it. */
void ui_show(struct ui_state *ui, struct range view);

/* Shows `range` with some room around it. */
void ui_frame(struct ui_state *ui, struct range range);

void ui_zoom(struct ui_state *ui, bool in);
void ui_pan(struct ui_state *ui, int quarters);
void ui_step_cursor(struct ui_state *ui, int columns);

/* Moves the cursor, and the view if it must. */
void ui_set_cursor(struct ui_state *ui, int64_t ts);

/* Remembers the place for ui_undo(). Call it before a jump. */
void ui_remember(struct ui_state *ui);
bool ui_undo(struct ui_state *ui);

/* Takes `only`, which may be NULL for all threads. */
void ui_set_only(struct ui_state *ui, struct thread_set *only, const char *name);

bool ui_is_pinned(const struct ui_state *ui, int64_t lane);
void ui_toggle_pin(struct ui_state *ui, int64_t lane);

/* Pins these lanes, skipping any NONE, and unpins those of the previous call. */
void ui_auto_pin(struct ui_state *ui, const int64_t *lanes, size_t count);

/* Shows a message on the last line, until the next key. */
void ui_say(struct ui_state *ui, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ui_post_request(struct ui_state *ui, enum ui_request request, const char *text);

/* A time as the axis has it, exact to about `step`. */
struct short_text ui_time(const struct ui_state *ui, int64_t ts, int64_t step, bool grouped);

/*
 * Appends whether the store is provisional, whom `range` covers, and " · 2.90 to 3.04 s". An empty
 * range stands for all that is indexed.
 */
void ui_describe_scope(const struct ui_state *ui, struct range range, bool with_threads,
		       GString *out);
