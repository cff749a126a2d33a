/* The browser's own state: which views are on the screen, and what is being typed. */
#pragma once

#include "base/error.h"
#include "ui/app/key_log.h"
#include "ui/views/views.h"
#include "ui/widgets/cell_cache.h"
#include "ui/widgets/prompt.h"

#define MIN_WIDTH 40
#define MIN_HEIGHT 10
#define MAX_PANES 3

#define TAB_FINDINGS '1'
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

struct woken_job;

struct app {
	struct ui_state ui;
	struct view *timeline, *path_lanes, *findings, *why;
	struct view *table;  /* the lower pane: a table, `findings` or `why`; or NULL */
	GHashTable *tables;  /* by name: those that have been shown keep their place */
	GPtrArray *overlays; /* pages and menus; the last covers everything */
	struct view *focus;
	bool is_maximised;
	char tab;
	const struct preset *tab_presets['9' - '0' + 1]; /* the last that each digit showed */

	struct pane panes[MAX_PANES];
	int pane_count;
	struct cell_cache *overview;

	struct prompt prompts[PROMPTS];
	struct prompt *prompt; /* the one in use, or NULL */
	char *last_search;
	struct woken_job *woken_job;

	bool has_asked_findings, opens_on_findings;
	unsigned findings_generation; /* of the ui_state, when they were asked for */
	struct view *before_why;      /* the lower pane that Esc brings back */
	char tab_before_why;
	const struct view *cycles; /* the table of `cycle_scan`, or NULL */
	struct scan cycle_scan;
	const struct baseline *baseline; /* what :diff compares with, or NULL */

	const char *name;      /* of the trace */
	const char *arguments; /* of the command line, quoted */
	int width, height;
	struct key_log key_log;
	char *clipboard; /* text that the terminal is yet to be given */
	bool is_following, has_resumed;
	int index_permille; /* or -1 when it is all indexed */
	bool is_touched, is_done;
};

void app_init(struct app *app, const char *name);
void app_clear(struct app *app);

/* app.c: keys */
void app_key(struct app *app, keycode key);
void app_choose_tab(struct app *app, char tab);
void app_show_timeline(struct app *app);
/* Unless `is_fresh`, a table that was shown before is as it was left. */
void app_show_preset(struct app *app, const struct preset *preset, bool is_fresh);
void app_show_pane(struct app *app, struct view *view, char tab);
void app_show_path(struct app *app);
void app_push_overlay(struct app *app, struct view *view);

/* The view that keys go to. */
struct view *app_target(const struct app *app);

/* The lower pane if it is a table, else NULL. */
struct view *app_table(const struct app *app);

/* frame.c: lays the panes out, lets each refresh, and paints. app_draw() gives the caret, or -1. */
void app_refresh(struct app *app, int width, int height);
int app_draw(struct app *app, struct canvas screen);
/* The digit of the tab in a column of the first line, or 0. */
char app_tab_at(const struct app *app, int column);

/* mouse.c */
void mouse_act(struct app *app, struct mouse mouse);

/* keeping.c: bookmarks and the last position. */
void bookmarks_refresh(struct app *app);
void bookmarks_resume(struct app *app);
/* Call it before the first key. */
void bookmarks_begin(struct app *app);
bool bookmarks_run_mark(struct app *app, const char *note, GError **error);
bool bookmarks_run_unmark(struct app *app, const char *text, GError **error);
bool bookmarks_run_marks(struct app *app, const char *text, GError **error);
bool bookmarks_run_place(struct app *app, const char *text, GError **error);

/* copying.c: a view as text. */
bool copying_run_copy(struct app *app, const char *text, GError **error);
bool copying_run_write(struct app *app, const char *name, GError **error);
bool copying_run_overwrite(struct app *app, const char *name, GError **error);

/* travel.c: the keys that move the cursor or the thread, whichever pane has the focus. */
bool navigation_act(struct app *app, enum action action);
void navigation_refresh(struct app *app);

/* The stretch to open on. */
struct range navigation_first_view(const struct ui_state *ui);

/* causes.c: findings, explanations and cycles. */
void why_panes_init(struct app *app);
void why_panes_refresh(struct app *app);
void why_panes_show_findings(struct app *app);
void why_panes_step(struct app *app, int step);
void why_panes_explain(struct app *app);
bool why_panes_run_cycles(struct app *app, const char *text, GError **error);

/* commands.c */
void commands_run(struct app *app, const char *line);

/* Whether the command has an effect outside the screen. */
bool commands_has_side_effects(const char *line);
/* One of the user's SQL views: as a timeline if it has the columns, else as a table. */
void commands_show_view(struct app *app, const char *name);

/* The words that Tab may complete to. */
GPtrArray *commands_words(const struct app *app);

struct command_help {
	const char *form, *help;
};

/* NULL past the last. */
const struct command_help *commands_help(size_t index);

/* pages.c: texts for page_new(), which the caller frees. */
char *help_page(void);
char *thread_page(const struct ui_state *ui, const struct thread_entry *thread);
