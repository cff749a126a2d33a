#include "ui/widgets/bars.h"

#include "analysis/stacks.h"
#include "ui/widgets/strip.h"

style_t bars_ink(const char *name)
{
	static const enum ink inks[] = { INK_USER,  INK_KERNEL, INK_IRQ,
					 INK_READY, INK_TIMER,  INK_NETWORK };

	return inks[hash_bytes(0, name, strlen(name)) % G_N_ELEMENTS(inks)];
}

void bars_paint(struct canvas lane, int from, int to, const char *name, style_t style)
{
	struct canvas block = canvas_part(lane, from, 0, to - from, 1);

	canvas_fill(block, '_', style | LOOK_REVERSE);
	canvas_put(block, 0, 0, '[', style | LOOK_REVERSE);
	if (block.width > 2)
		canvas_text(block, 1, 0, name, style | LOOK_REVERSE);
}

void bars_paint_calls(const struct ui_state *ui, struct canvas lane, const struct cell *cells,
		      int count)
{
	for (int from = 0, to; from < count; from = to) {
		const char *name =
			cells[from].label ? site_name(ui->store, cells[from].label) : NULL;

		for (to = from + 1; name && to < count && cells[to].label_joins;)
			to++;
		if (name)
			bars_paint(lane, from, to, name, bars_ink(name));
		else
			canvas_put(lane, from, 0, bar_glyph(cells[from].busy), INK_SLEEP);
	}
}

void bars_paint_marks(struct canvas lane, const struct cell *cells, int count)
{
	int64_t most = 0;
	int marked = 0;

	for (int x = 0; x < count; x++) {
		marked += cells[x].rise > 0;
		most = MAX(most, cells[x].rise);
	}
	/* When marks are dense, diamonds would hide the lane or, where it is empty, say nothing. */
	for (int x = 0; x < MIN(count, lane.width); x++) {
		if (cells[x].rise <= 0)
			continue;
		if (marked <= count / 3)
			canvas_put(lane, x, 0, u'◆', INK_ACCENT);
		else if (canvas_spot(lane, x, 0)->glyph == ' ')
			canvas_put(lane, x, 0, bar_glyph((double)cells[x].rise / (double)most),
				   INK_DIM);
		else
			canvas_add_look(canvas_part(lane, x, 0, 1, 1), LOOK_UNDERLINE);
	}
}
