#include "ui/timeline/gauge.h"

#include "ui/widgets/strip.h"

#include <math.h>

void gauge_name(const struct ui_state *ui, const struct counter_row *counter, GString *out)
{
	const char *name = store_string_or(ui->store, counter->name, "");

	if (counter->subject)
		g_string_append_printf(out, "%s ",
				       store_string_or(ui->store, counter->subject, ""));
	if (counter->cpu >= 0)
		g_string_append_printf(out, "cpu%" PRId64 " ", cpu_number(counter->cpu));
	g_string_append(out, name + (g_str_has_prefix(name, "cpu_")        ? 4
				     : g_str_has_prefix(name, "perf_cpu_") ? 9
									   : 0));
	if (counter->thread && counter->kind != COUNTER_MEMORY && counter->kind != COUNTER_SPANS)
		thread_describe(g_string_append_c(out, ' '), ui->store, counter->thread);
}

static double value_of(const struct ui_state *ui, const struct counter_row *counter,
		       const struct cell *cell)
{
	struct range view = ui->place.view;

	switch (counter->kind) {
	case COUNTER_BUSY:
		return cell->busy;
	case COUNTER_MESSAGES:
		return (double)cell->rise;
	case COUNTER_BYTES:
	case COUNTER_EVENTS:
		return (double)cell->rise * SECOND * ui->columns / (double)(view.to - view.from);
	default:
		return cell->mean;
	}
}

static void append_value(const struct counter_row *counter, double value, GString *out)
{
	int64_t whole = (int64_t)CLAMP(value, -(double)FOREVER, (double)FOREVER);

	if (counter->kind == COUNTER_BUSY)
		g_string_append_printf(out, "%.0f%%", 100 * value);
	else if (counter->kind == COUNTER_BYTES || counter->kind == COUNTER_MEMORY)
		g_string_append_printf(out, "%s%s", format_bytes(whole).text,
				       counter->kind == COUNTER_BYTES ? "/s" : "");
	else if (counter->kind == COUNTER_FREQUENCY)
		g_string_append_printf(out, "%.2f GHz", value / 1e6);
	else
		g_string_append_printf(out, "%.3g%s", value,
				       counter->kind == COUNTER_EVENTS ? "/s" : "");
}

void gauge_paint(const struct ui_state *ui, const struct counter_row *counter,
		 const struct cell *cells, int count, struct canvas lane, GString *scale)
{
	static const enum ink inks[COUNTER_KINDS] = { INK_READY, INK_DISK,   INK_NETWORK, INK_IRQ,
						      INK_TIMER, INK_KERNEL, INK_TIMER };
	enum ink ink = counter->subject ? INK_DISK : inks[counter->kind % COUNTER_KINDS];
	double low = 0, high = counter->kind == COUNTER_BUSY;

	for (int x = 0; x < count; x++) {
		low = MIN(low, value_of(ui, counter, &cells[x]));
		high = MAX(high, value_of(ui, counter, &cells[x]));
	}
	for (int x = 0; x < count && high > low; x++) {
		double share = (value_of(ui, counter, &cells[x]) - low) / (high - low);

		if (!cells[x].is_empty && share > 0)
			canvas_put(lane, x, 0,
				   counter->kind == COUNTER_MESSAGES ? u'◆' : bar_glyph(share),
				   ink);
	}
	if (counter->kind != COUNTER_MESSAGES && counter->kind != COUNTER_BUSY &&
	    counter->kind != COUNTER_LEVEL)
		append_value(counter, high, scale);
}

void gauge_describe(const struct ui_state *ui, const struct counter_row *counter,
		    const struct cell *cells, int count, GString *what, GString *why)
{
	struct grid grid = ui_grid(ui);
	int column = grid_column(grid, ui->place.cursor);
	bool is_messages = counter->kind == COUNTER_MESSAGES;
	int64_t ts = is_messages ? MIN(grid_time(grid, column + 1) - 1, ui_catalog(ui)->trace.until)
				 : ui->place.cursor;
	struct interval now;

	gauge_name(ui, counter, what);
	if (column < 0 || column >= count ||
	    !lane_interval_at(ui->store, lane_id(LANE_COUNTER, counter->id), ts, &now)) {
		g_string_append(what, ": nothing yet");
		return;
	}
	if (counter->kind == COUNTER_SPANS) {
		g_string_printf(what, "%s for %s",
				store_string_or(ui->store, now.info.label, "no span"),
				format_duration(now.end - now.ts).text);
		g_string_append(why, "V selects it · :spans has each name's statistics");
		return;
	}
	if (is_messages) {
		g_string_append_printf(what, ": the last message, at %s",
				       ui_time(ui, now.ts, MICROSECOND, false).text);
		g_string_append(why, store_string_or(ui->store, now.info.object, ""));
		return;
	}
	bool is_level = counter->kind == COUNTER_MEMORY || counter->kind == COUNTER_FREQUENCY ||
			counter->kind == COUNTER_LEVEL;

	append_value(counter,
		     is_level ? (double)now.info.value : value_of(ui, counter, &cells[column]),
		     g_string_append(what, ": "));
	g_string_append(what, is_level ? "" : " in this column");
	if (counter->kind == COUNTER_BUSY)
		g_string_append_printf(why, "%" PRId64 " in flight at the cursor", now.info.value);
}
