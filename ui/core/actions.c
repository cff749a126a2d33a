#include "ui/core/actions.h"

const struct binding bindings[] = {
	{ ACT_ZOOM_IN, { 'w', '+', '=' }, "zoom in about the cursor", "Time" },
	{ ACT_ZOOM_OUT, { 's', '-' }, "zoom out" },
	{ ACT_PAN_LEFT, { 'a' }, "pan left" },
	{ ACT_PAN_RIGHT, { 'd' }, "pan right" },
	{ ACT_FIT, { 'f' }, "fit the selection, or else the trace" },
	{ ACT_LEFT, { K_LEFT, 'h' }, "cursor left" },
	{ ACT_RIGHT, { K_RIGHT, 'l' }, "cursor right" },
	{ ACT_PREVIOUS_CHANGE, { ',' }, "previous change of state" },
	{ ACT_NEXT_CHANGE, { '.' }, "next change of state" },
	{ ACT_PREVIOUS_SNAPSHOT, { '{' }, "previous snapshot, or stretch between gaps" },
	{ ACT_NEXT_SNAPSHOT, { '}' }, "next snapshot" },
	{ ACT_CLOCK, { 't' }, "time from the start, or time of day" },
	{ ACT_UP, { K_UP, 'k' }, "row up", "Rows" },
	{ ACT_DOWN, { K_DOWN, 'j' }, "row down" },
	{ ACT_PAGE_UP, { K_PAGE_UP, K_CONTROL('b') }, "page up" },
	{ ACT_PAGE_DOWN, { K_PAGE_DOWN, K_CONTROL('f') }, "page down" },
	{ ACT_FIRST, { 'g', K_HOME }, "first row" },
	{ ACT_LAST, { 'G', K_END }, "last row" },
	{ ACT_FOLD, { ' ' }, "fold or unfold; in a table, show the whole row" },
	{ ACT_FOLD_ALL, { '*' }, "fold or unfold all" },
	{ ACT_PIN, { 'P' }, "pin the lane to the top" },
	{ ACT_ALL_THREADS, { 'A' }, "show the threads that never ran too" },
	{ ACT_SORT_PREVIOUS, { '<' }, "sort by the previous column" },
	{ ACT_SORT_NEXT, { '>' }, "sort by the next; lanes by CPU, ready, blocked" },
	{ ACT_REVERSE, { 'r' }, "reverse the order", "Tables" },
	{ ACT_GROUP, { 'p' }, "group by the sorted column, or ungroup" },
	{ ACT_CHART, { 'C' }, "chart: over time, a histogram, or none" },
	{ ACT_COLUMNS, { 'o' }, "show and hide columns" },
	{ ACT_SAVE, { 'S' }, "save the rows as CSV or JSON" },
	{ ACT_NEXT_TABLE, { 'T' }, "the view's next table" },
	{ ACT_WAKER, { '[' }, "go to the thread that woke this one", "Causes" },
	{ ACT_WOKEN, { ']' }, "go to the next thread that it wakes" },
	{ ACT_HOLDER, { 'b' }, "go to the thread that held the CPU" },
	{ ACT_PATH, { 'c' }, "critical path of this row or thread" },
	{ ACT_WHY, { 'y' }, "explain this row, delay or selection" },
	{ ACT_FLAME, { 'F' }, "flame graph of the selection" },
	{ ACT_NEXT_FINDING, { 'e' }, "next finding" },
	{ ACT_PREVIOUS_FINDING, { 'E' }, "previous finding" },
	{ ACT_UNDO, { 'u' }, "back to where I was", "Places" },
	{ ACT_MARK, { 'm' }, "set a bookmark, with a note" },
	{ ACT_MARKS, { '\'' }, "go to a bookmark" },
	{ ACT_COPY, { 'Y' }, "copy the view, with the command that gives it" },
	{ ACT_REPORT, { 'R' }, "write a report, as Markdown or HTML" },
	{ ACT_SELECT, { 'v' }, "start or end a selection; tables follow it", "Narrowing" },
	{ ACT_SELECT_INTERVAL, { 'V' }, "select what is under the cursor" },
	{ ACT_ONLY, { 'i' }, "only this subtree or path, in every pane" },
	{ ACT_SEARCH, { '/' }, "search: a name, tid or program; a table's text" },
	{ ACT_SEARCH_NEXT, { 'n' }, "next match" },
	{ ACT_SEARCH_PREVIOUS, { 'N' }, "previous match" },
	{ ACT_FILTER, { '\\' }, "filter by text; a table by SQL too: dur > 1e6" },
	{ ACT_CLEAR, { 'x' }, "clear the selection and all filters" },
	{ ACT_NEXT_PANE, { K_TAB, K_BACK_TAB }, "next pane", "Views" },
	{ ACT_MAXIMISE, { 'O' }, "maximise the pane" },
	{ ACT_OPEN, { K_ENTER }, "open the row, or show it on the timeline" },
	{ ACT_BACK, { K_ESCAPE }, "back, or cancel slow work; it never quits" },
	{ ACT_COMMAND, { ':' }, "a command, or SQL" },
	{ ACT_HELP, { '?', K_F1 }, "help" },
	{ ACT_QUIT, { 'q' }, "quit" },
	{ ACT_NONE },
};

enum action action_for(keycode key)
{
	for (const struct binding *binding = bindings; binding->action; binding++)
		for (size_t i = 0; i < KEYS_PER_ACTION; i++)
			if (binding->keys[i] == key)
				return binding->action;
	return ACT_NONE;
}

void binding_describe(GString *out, const struct binding *binding)
{
	for (size_t i = 0; i < KEYS_PER_ACTION && binding->keys[i]; i++) {
		g_string_append(out, i ? " " : "");
		key_describe(out, binding->keys[i]);
	}
}

int action_step(enum action action, int page)
{
	switch (action) {
	case ACT_UP:
		return -1;
	case ACT_DOWN:
		return 1;
	case ACT_PAGE_UP:
		return -MAX(page, 1);
	case ACT_PAGE_DOWN:
		return MAX(page, 1);
	case ACT_FIRST:
		return -INT_MAX / 2;
	case ACT_LAST:
		return INT_MAX / 2;
	default:
		return 0;
	}
}

void keep_in_view(int *top, int current, int page, int count)
{
	*top = MIN(MAX(*top, current - page + 1), current);
	*top = MAX(MIN(*top, count - page), 0);
}
