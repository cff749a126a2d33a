#include "ui/timeline/wake_lines.h"

/* At most one line in so many columns: of the current thread, and of all. */
#define OWN_SPACING 5
#define SPACING 8

/* A thread may be shown twice, if it is pinned. -1 if it is not shown. */
static int nearest_line(const struct shown_thread *shown, int height, int64_t thread, int y)
{
	for (int away = 1; away < height; away++) {
		if (y - away >= 0 && shown[y - away].thread == thread)
			return y - away;
		if (y + away < height && shown[y + away].thread == thread)
			return y + away;
	}
	return -1;
}

static void put(struct canvas lanes, int x, int y, gunichar glyph, style_t style)
{
	const struct spot *under = canvas_spot(lanes, x, y);

	canvas_put(lanes, x, y, glyph, style | (under ? under->style & LOOK_SHADED : 0));
}

/* It passes behind whatever runs or is written on the lanes between. */
static void draw_line(struct canvas lanes, int x, int from, int to, style_t style)
{
	for (int y = MIN(from, to) + 1; y < MAX(from, to); y++) {
		const struct spot *spot = canvas_spot(lanes, x, y);

		if (spot && (spot->glyph == ' ' || spot->glyph == u'─' || spot->glyph == u'·'))
			put(lanes, x, y, u'│', style);
	}
	put(lanes, x, from, from < to ? u'╮' : u'╯', style);
	put(lanes, x, to, from < to ? u'╰' : u'╭', style);
}

/* Counts the lines of the current thread, or else those of the others, and draws them if asked. */
static int visit(struct canvas lanes, const struct shown_thread *shown, int64_t current,
		 bool wants_own, bool draws)
{
	int count = 0;

	for (int y = 0; y < lanes.height; y++)
		for (int x = 0; x < shown[y].count; x++) {
			int64_t waker = shown[y].cells[x].waker;
			bool is_own = shown[y].thread == current || waker == current;
			int from = waker && is_own == wants_own
					   ? nearest_line(shown, lanes.height, waker, y)
					   : -1;

			count += from >= 0;
			if (from >= 0 && draws)
				draw_line(lanes, x, from, y,
					  is_own ? INK_ACCENT | LOOK_BOLD : INK_DIM);
		}
	return count;
}

void wake_lines_draw(struct canvas lanes, const struct shown_thread *shown, int64_t current)
{
	int own = visit(lanes, shown, current, true, false);

	if (own + visit(lanes, shown, current, false, false) <= lanes.width / SPACING)
		visit(lanes, shown, current, false, true);
	if (own <= lanes.width / OWN_SPACING)
		visit(lanes, shown, current, true, true);
}
