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

static inline bool ranges_equal(struct range a, struct range b)
{
	return a.from == b.from && a.to == b.to;
}

/* What `u` goes back to. */
struct place {
	struct range view, selection;
	int64_t cursor, thread;
};

/* Something that a view asks of the browser, which alone knows the other views. */
enum wish {
	WISH_NONE,
	WISH_TIMELINE,
	WISH_PAGE,
	WISH_COMMAND,
	WISH_PROMPT
};

struct stage {
	struct store *store; /* for names and single look-ups; scans are for jobs */
	struct jobs *jobs;
	unsigned generation; /* changes when more of the trace has been indexed */

	struct place place;
	GArray *history;
	int64_t anchor; /* where the selection that is being made began, or NONE */
	int64_t path_thread;

	struct thread_set *only; /* or NULL */
	char *only_name;
	GArray *pins;  /* lane ids */
	guint spotlit; /* how many of the first are not the user's own */
	unsigned pin_changes;
	GArray *bookmarks; /* their times */
	bool has_read_bookmarks;
	GArray *stalls; /* of struct irq_off_record: those to be marked, longest first */

	int label_width, columns; /* of every lane */
	bool is_wall_clock;
	char *message;

	enum wish wish;
	char *wish_text;
};

void stage_init(struct stage *stage);
void stage_clear(struct stage *stage);

static inline const struct catalog *stage_catalog(const struct stage *stage)
{
	return stage->store->catalog;
}

static inline struct grid stage_grid(const struct stage *stage)
{
	return (struct grid){ stage->place.view.from, stage->place.view.to, stage->columns };
}

/* Call it whenever the store has gained rows. */
void stage_note_growth(struct stage *stage);

/* The whole trace, with the part that is still to be indexed. */
struct range stage_extent(const struct stage *stage);

/* The stretch that all kernel streams cover. */
struct range stage_covered(const struct stage *stage);

/* The selection, once it is finished. Else empty. */
struct range stage_selection(const struct stage *stage);

/* What the critical path covers: the selection, or else its thread's life. */
struct range stage_path_range(const struct stage *stage);

/* A scan of the selection, if there is one, and of the threads that `i` chose. */
struct scan stage_scan(const struct stage *stage);

void stage_submit(struct stage *stage, enum pace pace, struct job *job);

/* Shows as much of `view` as the trace has, and brings the cursor inside it. */
void stage_show(struct stage *stage, struct range view);

/* Shows `range` with some room around it. */
void stage_frame(struct stage *stage, struct range range);

void stage_zoom(struct stage *stage, bool in);
void stage_pan(struct stage *stage, int quarters);
void stage_step_cursor(struct stage *stage, int columns);

/* Moves the cursor, and the view if it must. */
void stage_set_cursor(struct stage *stage, int64_t ts);

/* Remembers the place for stage_undo(). Call it before a jump. */
void stage_remember(struct stage *stage);
bool stage_undo(struct stage *stage);

/* Takes `only`, which may be NULL for all threads. */
void stage_set_only(struct stage *stage, struct thread_set *only, const char *name);

bool stage_is_pinned(const struct stage *stage, int64_t lane);
void stage_toggle_pin(struct stage *stage, int64_t lane);

/* Pins these lanes, but for any NONE, in place of those that it pinned last time. */
void stage_spotlight(struct stage *stage, const int64_t *lanes, size_t count);

/* A line for the user, until the next key. */
void stage_say(struct stage *stage, const char *format, ...) G_GNUC_PRINTF(2, 3);
void stage_wish(struct stage *stage, enum wish wish, const char *text);

/* A time as the axis has it, exact to about `step`. */
struct short_text stage_time(const struct stage *stage, int64_t ts, int64_t step, bool grouped);

/* Appends " · 2.90 to 3.04 s", or " · whole trace" if the range is empty, then whom it covers. */
void stage_describe_scope(const struct stage *stage, struct range range, bool with_threads,
			  GString *out);
