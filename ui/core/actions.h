/* What keys do. One list gives the bindings, the help screen and the manual. */
#pragma once

#include "ui/term/keys.h"

enum action {
	ACT_NONE,
	ACT_ZOOM_IN,
	ACT_ZOOM_OUT,
	ACT_PAN_LEFT,
	ACT_PAN_RIGHT,
	ACT_FIT,
	ACT_LEFT,
	ACT_RIGHT,
	ACT_UP,
	ACT_DOWN,
	ACT_PAGE_UP,
	ACT_PAGE_DOWN,
	ACT_FIRST,
	ACT_LAST,
	ACT_PREVIOUS_CHANGE,
	ACT_NEXT_CHANGE,
	ACT_PREVIOUS_SNAPSHOT,
	ACT_NEXT_SNAPSHOT,
	ACT_WAKER,
	ACT_WOKEN,
	ACT_HOLDER,
	ACT_UNDO,
	ACT_MARK,
	ACT_MARKS,
	ACT_COPY,
	ACT_SELECT,
	ACT_SELECT_INTERVAL,
	ACT_CLEAR,
	ACT_FOLD,
	ACT_FOLD_ALL,
	ACT_PIN,
	ACT_ONLY,
	ACT_ALL_THREADS,
	ACT_PATH,
	ACT_WHY,
	ACT_FLAME,
	ACT_NEXT_FINDING,
	ACT_PREVIOUS_FINDING,
	ACT_SEARCH,
	ACT_SEARCH_NEXT,
	ACT_SEARCH_PREVIOUS,
	ACT_FILTER,
	ACT_SORT_PREVIOUS,
	ACT_SORT_NEXT,
	ACT_REVERSE,
	ACT_GROUP,
	ACT_CHART,
	ACT_COLUMNS,
	ACT_SAVE,
	ACT_NEXT_TABLE,
	ACT_REPORT,
	ACT_NEXT_PANE,
	ACT_MAXIMISE,
	ACT_OPEN,
	ACT_BACK,
	ACT_CLOCK,
	ACT_COMMAND,
	ACT_HELP,
	ACT_QUIT,
};

#define KEYS_PER_ACTION 3

struct binding {
	enum action action;
	keycode keys[KEYS_PER_ACTION];
	const char *help;
	const char *section; /* set on the first binding of each */
};

/* Ends with ACT_NONE. */
extern const struct binding bindings[];

enum action action_for(keycode key);

/* Appends the names of its keys. */
void binding_describe(GString *out, const struct binding *binding);

/* How far an action moves through a list with `page` rows in view, or 0 if it is no such move. */
int action_step(enum action action, int page);

/* Scrolls as little as keeps `current` among the `page` rows from *top, out of `count`. */
void keep_in_view(int *top, int current, int page, int count);
