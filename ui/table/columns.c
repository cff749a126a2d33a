#include "ui/table/columns.h"

#include "base/text.h"

#define MARGIN 2
#define GAP 2

/* The width that a long text column gets before less useful columns are given room. */
#define FAIR_TEXT_WIDTH 24

static void add(GArray *columns, const struct column *column, enum rank rank)
{
	struct shown_column shown = { column, column->title ? column->title : column->name, rank,
				      .is_text = column->unit == UNIT_TEXT };

	shown.natural = canvas_measure(shown.title);
	g_array_append_val(columns, shown);
}

/* A column's rank after `changes`. If they name it twice, the last wins. */
static enum rank rank_of(const struct column *column, char *const *changes, bool has_hosts)
{
	enum rank rank = has_hosts && g_str_equal(column->name, "host")
				 ? MIN(column->rank, RANK_USEFUL)
				 : column->rank;

	for (; *changes; changes++)
		if (**changes &&
		    g_str_equal(*changes + (**changes == '-' || **changes == '+'), column->name))
			rank = **changes == '-' ? RANK_HIDDEN : RANK_ESSENTIAL;
	return rank;
}

GArray *columns_choose(const struct table *table, size_t fixed, const char *changes, bool has_hosts)
{
	GArray *columns = g_array_new(FALSE, FALSE, sizeof(struct shown_column));
	g_auto(GStrv) words = g_strsplit_set(changes ? changes : "", ", ", -1);

	for (const struct column *column = table->columns; column->name; column++) {
		enum rank rank = column < table->columns + fixed
					 ? RANK_ESSENTIAL
					 : rank_of(column, words, has_hosts);

		if (rank != RANK_HIDDEN)
			add(columns, column, rank);
	}
	return columns;
}

void columns_measure(GArray *columns, char *const *cells)
{
	for (guint i = 0; i < columns->len; i++) {
		struct shown_column *shown = columns_at(columns, i);

		shown->natural = MAX(shown->natural, canvas_measure(cells[i]));
		shown->has_values |= cells[i][0] != '\0';
	}
}

static int wanted_width(const struct shown_column *shown, const struct column *sorted)
{
	return MAX(shown->natural, shown->column == sorted ? canvas_measure(shown->title) + 1 : 0);
}

/* Widens, or with negative room narrows, the texts a column at a time. Returns the room left. */
static int share_room(GArray *columns, const struct column *sorted, int room, int limit)
{
	for (bool changed = true; changed && room;) {
		changed = false;
		for (guint i = 0; i < columns->len && room; i++) {
			struct shown_column *shown = columns_at(columns, i);
			int step = room > 0 ? 1 : -1;

			if (!shown->width || !shown->is_text ||
			    (room > 0 ? shown->width >= MIN(wanted_width(shown, sorted), limit)
				      : shown->width <= limit))
				continue;
			shown->width += step;
			room -= step;
			changed = true;
		}
	}
	return room;
}

static int allot_widths(GArray *columns, const struct column *sorted, enum rank rank, int room)
{
	for (guint i = 0; i < columns->len; i++) {
		struct shown_column *shown = columns_at(columns, i);
		int width = MIN(wanted_width(shown, sorted),
				shown->is_text ? FAIR_TEXT_WIDTH : INT_MAX);

		if ((shown->column == sorted ? RANK_ESSENTIAL : shown->rank) != rank)
			continue;
		/*
		 * A useful text column may get less than its width, if it would not fit otherwise.
		 */
		if (rank == RANK_USEFUL && shown->is_text && width + GAP > room &&
		    room >= FAIR_TEXT_WIDTH / 2)
			width = room - GAP;
		if (rank == RANK_ESSENTIAL || (width + GAP <= room && shown->has_values)) {
			shown->width = width;
			room -= width + GAP;
		}
	}
	return room;
}

void columns_fit(GArray *columns, int width, const struct column *sorted)
{
	int room = width - MARGIN + GAP - 1, x = MARGIN;

	for (guint i = 0; i < columns->len; i++)
		columns_at(columns, i)->width = 0;
	room = allot_widths(columns, sorted, RANK_ESSENTIAL, room);
	room = allot_widths(columns, sorted, RANK_USEFUL, room);
	room = share_room(columns, sorted, room, room > 0 ? width / 3 : FAIR_TEXT_WIDTH / 2);
	room = allot_widths(columns, sorted, RANK_EXTRA, room);
	share_room(columns, sorted, MAX(room, 0), INT_MAX);
	for (guint i = 0; i < columns->len; i++) {
		columns_at(columns, i)->x = x;
		x += columns_at(columns, i)->width ? columns_at(columns, i)->width + GAP : 0;
	}
}

/* The end of a path says more than its start. A pivot's indent and mark may come before it. */
static char *shorten(const char *text, int width)
{
	size_t indent = strspn(text, " ▾▸");

	return text[indent] == '/' ? text_elide(text, indent, width) : g_strdup(text);
}

static void draw_cell(const struct shown_column *shown, const char *text, style_t style,
		      struct canvas line)
{
	struct canvas area = canvas_part(line, shown->x, 0, shown->width, 1);
	g_autofree char *fitted = shorten(text, area.width);

	if (shown->is_text)
		canvas_text(area, 0, 0, fitted, style);
	else
		canvas_right(area, 0, fitted, style);
}

void columns_draw_header(const GArray *columns, const struct column *sorted, bool descending,
			 struct canvas line)
{
	for (guint i = 0; i < columns->len; i++) {
		const struct shown_column *shown = columns_at(columns, i);
		bool is_sorted = shown->column == sorted;
		g_autofree char *title = g_strconcat(shown->title,
						     !is_sorted   ? ""
						     : descending ? "▼"
								  : "▲",
						     NULL);

		draw_cell(shown, title, is_sorted ? INK_ACCENT | LOOK_BOLD : INK_DIM | LOOK_BOLD,
			  line);
	}
}

static enum ink ink_of(const struct column *column)
{
	if (g_str_equal(column->name, "error"))
		return INK_DISK;
	return column->unit == UNIT_TIME || column->kind == CELL_TEXT ? INK_DIM : INK_PLAIN;
}

void columns_draw_row(const GArray *columns, char *const *cells, bool is_current, bool has_focus,
		      struct canvas line)
{
	style_t highlight = has_focus ? INK_ACCENT | LOOK_REVERSE : INK_ACCENT | LOOK_BOLD;

	if (is_current) {
		canvas_fill(line, ' ', highlight);
		canvas_put(line, 0, 0, '>', highlight);
	}
	for (guint i = 0; i < columns->len; i++)
		draw_cell(columns_at(columns, i), cells[i],
			  is_current ? highlight : ink_of(columns_at(columns, i)->column), line);
}
