#include "report/provisional.h"

#include "base/units.h"

int64_t provisional_from(const struct catalog *catalog)
{
	const struct host_row *host = catalog_row(catalog, ROWS_HOSTS, 0);

	return host ? CLAMP(host->covered_from, 0, catalog->trace.until) : 0;
}

void provisional_narrow(const struct catalog *catalog, struct scan *scan)
{
	if (is_provisional(catalog) && scan->from == scan_all().from)
		scan->from = MIN(provisional_from(catalog), scan->to);
	if (provisional_ends_early(catalog) && scan->to == scan_all().to)
		scan->to = MAX(catalog->trace.until + 1, scan->from);
}

char *provisional_text(const struct catalog *catalog)
{
	int64_t from = provisional_from(catalog), to = catalog->trace.until;
	int digits = digits_for_step((to - from) / 100);
	struct short_text first = format_time(from, digits, false);

	return g_strdup_printf("%.*s to %s of %s", (int)strcspn(first.text, " "), first.text,
			       format_time(to, digits, false).text,
			       format_duration(catalog->trace.expected).text);
}
