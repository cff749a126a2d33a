/* A pane's contents. Views share a ui_state, and so stay in step without knowing of each other. */
#pragma once

#include "ui/core/actions.h"
#include "ui/core/thread_map.h"
#include "ui/core/ui_state.h"
#include "ui/term/canvas.h"

struct view;

/* The row under the cursor, as far as it is about a thread and a time. */
struct pointed {
	struct head head;
	const struct table *table; /* or NULL */
	bool is_life;              /* its time is just that of its thread, or of the view */
};

/* The operations of a view. Those after `free` may be NULL. */
struct view_ops {
	/* Takes the results that have come, and starts the queries that are due. It never waits. */
	void (*refresh)(struct view *view);
	void (*draw)(struct view *view, struct canvas canvas);
	/* Returns false if the view does not handle the action, so that the browser does. */
	bool (*act)(struct view *view, enum action action);
	void (*free)(struct view *view);

	/* Its name, range and filter. With none, the pane has no title line. */
	void (*title)(struct view *view, GString *out);
	/* Appends the two detail lines for the current row. */
	void (*describe)(struct view *view, GString *what, GString *why);
	/* The last line of the screen. */
	void (*draw_hints)(struct view *view, struct canvas line);
	/* `direction` is 1 or -1. */
	void (*search)(struct view *view, const char *text, int direction, bool is_new);
	/* An empty text clears the filter. */
	void (*filter)(struct view *view, const char *text);
	/* A command such as `sort`. False if it is not one of this view's. */
	bool (*command)(struct view *view, const char *name, const char *argument);
	/* How many rows it could fill, or 0 for any number. */
	int (*wanted_height)(struct view *view);
	/* The lane of its current row, or NONE. */
	int64_t (*lane)(struct view *view);
	/* How many rows below the current one is the row on line `y`; negative if it is above. */
	int (*rows_to)(const struct view *view, int y);
	/* False if there is no current row, or it has no time. */
	bool (*row)(struct view *view, struct pointed *row);
	/* The names of the other tables that T leads to. */
	void (*siblings)(struct view *view, GString *out);
	/* Another store is now shown, so ids must be mapped or dropped. No job is running. */
	void (*change_store)(struct view *view, const struct thread_map *map);
	bool has_lanes; /* its rows are lanes that line up with the axis */
};

struct view {
	const struct view_ops *ops;
	struct ui_state *ui;
	int width, height; /* without the title; set before refresh() */
	bool has_focus;
};

static inline void view_free(struct view *view)
{
	if (view)
		view->ops->free(view);
}

/* A view's rows as texts. */
struct listing {
	const char *(*text_at)(const struct view *view, int index);
	int count;
	int *current;
};

/* Moves to the next row that holds `text`, round the end. If there is none, it says so. */
bool view_search(struct view *view, struct listing listing, const char *text, int direction,
		 bool is_new);
