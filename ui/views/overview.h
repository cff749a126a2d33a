/* The first screen: the machine, its pressure, the findings, and where the time went. */
#pragma once

#include "analysis/findings/finding.h"
#include "ui/core/view.h"

struct view *overview_view_new(struct ui_state *ui);

/* Starts reading if the store has grown, though the view may not be shown. */
void overview_view_update(struct view *view, bool wants_findings);

/* How many findings there are, or -1 until they have come. */
int overview_view_count(const struct view *view);

/* The current finding, or NULL if something else is current. */
const struct finding *overview_view_finding(const struct view *view);

/* Puts the cursor and the thread on the current item, and pins a finding's threads. */
void overview_view_point(struct view *view);

/* Frames the next or the previous finding on the timeline. False if there is none. */
bool overview_view_step(struct view *view, int step);
