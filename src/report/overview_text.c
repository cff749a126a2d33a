#include "report/overview_text.h"

#include "base/text.h"

#include <math.h>

/* Bars stop short of a full block, which would merge with the row above. */
#define BAR_LEVELS 7
#define NAME_WIDTH 16
#define COLUMNS 54

gunichar bar_glyph(double share)
{
	return share > 0
		       ? u'▁' + (gunichar)CLAMP(lround(MIN(share, 1) * BAR_LEVELS), 1, BAR_LEVELS) -
				 1
		       : ' ';
}

char *trends_text(const struct overview *overview, bool unicode)
{
	struct short_text from = format_duration(overview->from),
			  to = format_duration(overview->to);
	GString *out = g_string_new(NULL);

	if (overview->trends->len)
		g_string_printf(out, "%*s%s%*s%s %9s\n", NAME_WIDTH, "",
				overview->from ? from.text : "0 s",
				COLUMNS - (overview->from ? text_width(from.text) : 3) -
					text_width(to.text),
				"", to.text, "peak");
	for (guint i = 0; i < overview->trends->len; i++) {
		const struct trend *trend = &g_array_index(overview->trends, struct trend, i);
		struct short_text peak = trend_value(trend, trend_peak(trend, COLUMNS));
		double full = trend_full(trend, COLUMNS);

		g_string_append_printf(out, "%-*s", NAME_WIDTH, trend_name(trend).text);
		for (int x = 0; x < COLUMNS; x++) {
			gunichar bar = bar_glyph(trend_at(trend, x, COLUMNS) / full);

			g_string_append_unichar(out, unicode || bar == ' '
							     ? bar
							     : (gunichar) "._ooO##"[bar - u'▁']);
		}
		g_string_append_printf(out, "%*s%s\n", 10 - text_width(peak.text), "", peak.text);
	}
	return g_string_free(out, FALSE);
}

static void add_time(GPtrArray *cells, int64_t time)
{
	g_ptr_array_add(cells, g_strdup(time ? format_duration(time).text : "-"));
}

GPtrArray *program_cells(const struct overview *overview, guint limit)
{
	GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);

	g_ptr_array_add(cells, g_strdup("program"));
	g_ptr_array_add(cells, g_strdup("threads"));
	for (size_t i = 0; i < PROGRAM_TIMES; i++)
		g_ptr_array_add(cells, g_strdup(program_time_names[i]));
	for (guint row = 0; row < MIN(overview->programs->len, limit); row++) {
		const struct overview_program *own =
			&g_array_index(overview->programs, struct overview_program, row);

		g_ptr_array_add(cells, g_strdup(own->name));
		g_ptr_array_add(cells, g_strdup(format_count(own->program.threads).text));
		for (size_t i = 0; i < PROGRAM_TIMES; i++)
			add_time(cells, own->program.time[i]);
	}
	return cells;
}

GPtrArray *span_cells(const struct overview *overview, struct store *store)
{
	static const char *const titles[SPAN_COLUMNS] = { "span", "count", "total",
							  "p50",  "p99",   "max" };
	GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < SPAN_COLUMNS; i++)
		g_ptr_array_add(cells, g_strdup(titles[i]));
	for (guint row = 0; row < overview->spans->len; row++) {
		const struct span_summary *span =
			&g_array_index(overview->spans, struct span_summary, row);

		g_ptr_array_add(cells, g_strdup(store_string_or(store, span->name, "?")));
		g_ptr_array_add(cells, g_strdup(format_count(span->count).text));
		add_time(cells, span->total);
		add_time(cells, span->median);
		add_time(cells, span->p99);
		add_time(cells, span->longest);
	}
	return cells;
}
