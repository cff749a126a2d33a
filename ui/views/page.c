#include "ui/views/page.h"

#include "base/text.h"
#include "ui/widgets/strip.h"

#define COLUMN_WIDTH 72

struct page {
	struct view view;
	char **paragraphs;
	GPtrArray *lines; /* wrapped to `wrapped_at` */
	int wrapped_at, top;
	bool is_narrow; /* so it can flow into several columns */
};

/* Wraps a paragraph. If it has a heading, later lines are indented to the text after that. */
static void wrap(GPtrArray *lines, const char *paragraph, int width)
{
	const char *gap = strstr(paragraph + strspn(paragraph, " "), "  ");

	text_wrap(lines, paragraph, width,
		  gap ? MIN((int)(gap - paragraph + (ptrdiff_t)strspn(gap, " ")), width / 2) : 0);
}

static int column_count(const struct page *page)
{
	return page->is_narrow ? MAX(page->view.width / COLUMN_WIDTH, 1) : 1;
}

static void refresh(struct view *view)
{
	struct page *page = (struct page *)view;

	if (page->wrapped_at != view->width) {
		page->wrapped_at = view->width;
		g_ptr_array_set_size(page->lines, 0);
		for (char **paragraph = page->paragraphs + 1; *paragraph; paragraph++)
			wrap(page->lines, *paragraph, view->width - 2);
	}
	page->top =
		MAX(MIN(page->top, (int)page->lines->len - view->height * column_count(page)), 0);
}

static void draw(struct view *view, struct canvas canvas)
{
	const struct page *page = (const struct page *)view;
	int shown = MIN(canvas.height * column_count(page), (int)page->lines->len - page->top);

	for (int i = 0; i < shown; i++) {
		const char *line = page->lines->pdata[page->top + i];
		bool is_heading = line[0] != ' ' && g_str_has_suffix(line, ":");

		canvas_text(canvas, 1 + i / canvas.height * COLUMN_WIDTH, i % canvas.height, line,
			    is_heading ? INK_ACCENT | LOOK_BOLD : INK_PLAIN);
	}
	if (page->top + shown < (int)page->lines->len)
		canvas_put(canvas, canvas.width - 1, canvas.height - 1, u'▼', INK_DIM);
}

static bool act(struct view *view, enum action action)
{
	struct page *page = (struct page *)view;
	int step = action_step(action == ACT_FOLD ? ACT_PAGE_DOWN : action, view->height);

	page->top = CLAMP(page->top + step, 0, (int)page->lines->len);
	return step != 0;
}

static void title(struct view *view, GString *out)
{
	g_string_append(out, ((const struct page *)view)->paragraphs[0]);
}

static void draw_hints(struct view *view G_GNUC_UNUSED, struct canvas line)
{
	draw_hint_line(line, NULL, "Esc back  Down/Space more  / search  q quit");
}

static const char *text_at(const struct view *view, int index)
{
	return ((const struct page *)view)->lines->pdata[index];
}

static void search(struct view *view, const char *text, int direction, bool is_new)
{
	struct page *page = (struct page *)view;

	view_search(view, (struct listing){ text_at, (int)page->lines->len, &page->top }, text,
		    direction, is_new);
}

static void page_free(struct view *view)
{
	struct page *page = (struct page *)view;

	g_ptr_array_unref(page->lines);
	g_strfreev(page->paragraphs);
	g_free(page);
}

struct view *page_new(struct ui_state *ui, const char *text)
{
	static const struct view_ops ops = { refresh, draw, act,        page_free,
					     title,   NULL, draw_hints, search };
	struct page *page = g_new0(struct page, 1);

	page->view = (struct view){ &ops, ui };
	page->paragraphs = g_strsplit(*text ? text : " ", "\n", -1);
	page->lines = g_ptr_array_new_with_free_func(g_free);
	page->is_narrow = true;
	for (char **paragraph = page->paragraphs; *paragraph; paragraph++)
		page->is_narrow &= canvas_measure(*paragraph) <= COLUMN_WIDTH - 2;
	return &page->view;
}
