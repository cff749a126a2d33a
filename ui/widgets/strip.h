/* Paints lanes, and what lies over all of them: gaps, the selection and the cursor. */
#pragma once

#include "report/overview_text.h"
#include "ui/core/ui_state.h"
#include "ui/term/canvas.h"

#define UNKNOWN_GLYPH u'·'

#define KERNEL_GLYPH u'▓'
#define IRQ_GLYPH u'▚'
#define SWITCH_GLYPH u'▏'

/* The part of a row that its lane takes. */
struct canvas strip_area(const struct ui_state *ui, struct canvas row);

/* The colour of a thread's process, which is the same in every view. */
style_t process_ink(const struct thread_entry *thread);

/* `kind` is LANE_COUNTER for spans. `capacity` is how many CPUs' time fills a cell. */
void strip_paint(const struct ui_state *ui, struct canvas lane, enum lane_kind kind,
		 const struct cell *cells, int count, int capacity);

/* Writes a label over a run of cells if it fits. */
void strip_label(struct canvas lane, int from, int to, const char *text, style_t style);

#define EVERY_CPU (-2)

/* Marks lost and damaged stretches of a host: of one CPU, or where a thread's lane is unknown. */
void strip_mark_gaps(const struct ui_state *ui, struct canvas lane, int64_t host, int64_t cpu,
		     bool only_unknown);

/* Marks where a CPU, or any of a host's, took no interrupts. */
void strip_mark_stalls(const struct ui_state *ui, struct canvas lane, int64_t host, int64_t cpu);

void strip_mark_place(const struct ui_state *ui, struct canvas lane, bool is_current);

/* The same, after shading what a provisional store has not indexed. */
void strip_overlay(const struct ui_state *ui, struct canvas lane, bool is_current);

/* A name at the left and a number at the right, marked if the row is the current one. */
void strip_heading(const struct ui_state *ui, struct canvas row, const char *name,
		   const char *number, style_t style, bool is_current, bool has_focus);

/* What a pane says in place of its contents. */
void draw_notice(struct canvas canvas, const char *text);

struct legend_entry {
	gunichar glyph;
	enum ink ink;
	const char *text;
};

/* The legend, until an entry without text, and as many hints, "key text  key text", as fit. */
void draw_hint_line(struct canvas line, const struct legend_entry *legend, const char *hints);
