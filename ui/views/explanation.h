/* The view of findings and of explanations. */
#pragma once

#include "report/explanation.h"
#include "ui/core/view.h"

struct explanation_style {
	const char *title, *hints;
	bool leaves; /* Enter gives the timeline the whole screen */
};

/* Its `run` sets `lines`. It owns its texts. */
struct explanation_job {
	struct job job;
	struct scan scan;
	int64_t thread, ts;
	struct request_record request;
	char *title, *if_none;
	GArray *lines;
};

struct view *explanation_view_new(struct ui_state *ui, const struct explanation_style *style);

/* Takes `job`, and starts it. */
void explanation_view_ask(struct view *view, struct explanation_job *job);

/* -1 until they have come. */
int explanation_view_count(const struct view *view);
bool explanation_view_is_busy(const struct view *view);

/* Puts the cursor and the thread on the current one. */
void explanation_view_point(struct view *view);

/* Frames the next or the previous one on the timeline. False if there is none. */
bool explanation_view_step(struct view *view, int step);
