/* The view of findings and of explanations. */
#pragma once

#include "report/explanation.h"
#include "ui/core/view.h"

struct remarks_style {
	const char *title, *hints;
	bool leaves; /* Enter gives the timeline the whole screen */
};

/* Its `run` sets `remarks`. It owns its texts. */
struct remarks_job {
	struct job job;
	struct scan scan;
	int64_t thread, ts;
	char *title, *if_none;
	GArray *remarks;
};

struct view *remarks_view_new(struct ui_state *ui, const struct remarks_style *style);

/* Takes `job`, and starts it. */
void remarks_view_ask(struct view *view, struct remarks_job *job);

/* -1 until they have come. */
int remarks_view_count(const struct view *view);
bool remarks_view_is_busy(const struct view *view);

/* Puts the cursor and the thread on the current one. */
void remarks_view_point(struct view *view);

/* Frames the next or the previous one on the timeline. False if there is none. */
bool remarks_view_step(struct view *view, int step);
