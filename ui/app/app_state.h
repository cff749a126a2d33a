/* The state that the files of ui/app share: which views are shown, and what is being typed. */
#pragma once

#include "ui/app/key_log.h"
#include "ui/core/view.h"
#include "ui/widgets/cell_cache.h"
#include "ui/widgets/prompt.h"

#define MIN_WIDTH 40
#define MIN_HEIGHT 10
#define MAX_PANES 3

#define TAB_OVERVIEW '1'
#define TAB_TIMELINE '2'
#define TAB_PATH '3'
#define TAB_MORE '0'

enum prompt_kind {
	PROMPT_COMMAND,
	PROMPT_SEARCH,
	PROMPT_FILTER,
	PROMPTS
};

struct pane {
	struct view *view;
	int y, height; /* with its title, if it has one */
	bool has_title;
};

struct baseline;
struct preset;
struct save_job;
struct woken_job;

struct app {
	struct ui_state ui;
	struct view *timeline, *path_lanes, *overview, *why;
	struct view *table;   /* the lower pane: a table, `overview` or `why`; or NULL */
	GHashTable *tables;   /* the views shown so far, by name, so that each keeps its position */
	GPtrArray *overlays;  /* pages and menus; the last covers everything */
	bool lists_bookmarks; /* the overlay that was pushed last does */
	struct view *focus;
	bool is_maximised;
	char tab;
	const struct preset *preset; /* the shipped one that was shown last, or NULL */
	const struct preset *tab_presets['9' - '0' + 1]; /* the last that each digit showed */

	struct pane panes[MAX_PANES];
	int pane_count;
	struct cell_cache *minimap;

	struct prompt prompts[PROMPTS];
	struct prompt *prompt; /* the one in use, or NULL */
	char *last_search;
	struct woken_job *woken_job;

	bool opens_on_overview,
		has_pointed; /* the latter once the first finding has set the thread */
	struct save_job *report_job;
	struct view *before_why; /* the lower pane that Esc brings back */
	char tab_before_why;
	const struct view *cycles; /* the table of `cycle_scan`, or NULL */
	struct scan cycle_scan;
	const struct baseline *baseline; /* what :diff compares with, or NULL */

	const char *name;                /* of the trace */
	const char *arguments, *sources; /* see struct browser_options */
	int width, height;
	struct key_log key_log;
	char *clipboard; /* text that the terminal is yet to be given */
	bool is_following, has_resumed;
	int index_permille; /* or -1 when it is all indexed */
	bool has_previews;  /* a stretch that is not indexed yet can be read on request */
	bool is_touched, is_done;
};
