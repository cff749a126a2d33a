/* The view of an explanation, and the ways to show one of its lines on the timeline. */
#pragma once

#include "analysis/findings/finding.h"
#include "report/explanation.h"
#include "ui/core/view.h"

/* Its `run` sets `lines`. It owns its texts. */
struct explanation_job {
	struct job job;
	struct scan scan;
	struct pointed row;
	struct finding finding;
	char *title, *if_none;
	GArray *lines;
};

struct view *explanation_view_new(struct ui_state *ui);

/* Takes `job`, and starts it. */
void explanation_view_ask(struct view *view, struct explanation_job *job);

/* Puts the cursor in the middle of `head`, and goes to its thread. */
void explanation_point(struct ui_state *ui, const struct head *head);

/* Pins the lanes of the line's thread, culprit and CPU, in place of those of the line before. */
void explanation_pin(struct ui_state *ui, const struct explanation_line *line);

/* Does both, and selects and shows its time. */
void explanation_frame(struct ui_state *ui, const struct explanation_line *line);
