/* Draws the overview. The view in overview.c decides what is current. */
#pragma once

#include "report/overview.h"
#include "ui/core/ui_state.h"
#include "ui/term/canvas.h"

/* Its items are the story if there is one, then the findings, and then the programs. */
struct overview_look {
	const struct ui_state *ui;
	const struct overview *overview;
	int current;
	int *item_at; /* for each line: drawing sets the item that is on it, or -1 */
};

static inline int overview_finding_count(const struct overview *overview)
{
	return overview->findings ? (int)overview->findings->len : 0;
}

static inline int overview_first_finding(const struct overview *overview)
{
	return overview->story->len > 0;
}

static inline int overview_first_program(const struct overview *overview)
{
	return overview_first_finding(overview) + overview_finding_count(overview);
}

/* NULL if the item is not a finding. */
static inline const struct overview_finding *finding_at(const struct overview *overview, int item)
{
	int index = item - overview_first_finding(overview);

	return index >= 0 && index < overview_finding_count(overview)
		       ? &g_array_index(overview->findings, struct overview_finding, index)
		       : NULL;
}

void overview_draw(const struct overview_look *look, struct canvas canvas);
