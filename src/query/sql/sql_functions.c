/* The SQL functions that SQLite lacks. */
#include "base/quantiles.h"
#include "query/sql/sql.h"

#include <math.h>

/* Fractions are kept in millionths. */
#define FRACTION_SCALE 1e6

struct percentile {
	struct quantiles quantiles;
	double percent;
	bool is_real;
};

static void percentile_step(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	struct percentile *own = sqlite3_aggregate_context(context, sizeof *own);
	int type = sqlite3_value_numeric_type(argv[0]);

	if (!own || (type != SQLITE_INTEGER && type != SQLITE_FLOAT))
		return;
	own->percent = argc > 1 ? sqlite3_value_double(argv[1]) : 50;
	if (!(own->percent >= 0 && own->percent <= 100)) {
		own->percent = 50;
		sqlite3_result_error(context, "percentile() takes a percentage from 0 to 100", -1);
		return;
	}
	if (!own->quantiles.count)
		own->is_real = type == SQLITE_FLOAT;
	double scaled = CLAMP(sqlite3_value_double(argv[0]) * (own->is_real ? FRACTION_SCALE : 1),
			      -9e18, 9e18);

	quantiles_add(&own->quantiles, own->is_real || type == SQLITE_FLOAT
					       ? llround(scaled)
					       : sqlite3_value_int64(argv[0]));
}

static void percentile_final(sqlite3_context *context)
{
	struct percentile *own = sqlite3_aggregate_context(context, 0);

	if (!own || !own->quantiles.count)
		return;
	int64_t value = quantiles_at(&own->quantiles, own->percent);

	if (own->is_real)
		sqlite3_result_double(context, (double)value / FRACTION_SCALE);
	else
		sqlite3_result_int64(context, value);
	quantiles_clear(&own->quantiles);
}

static void address(sqlite3_context *context, int argc G_GNUC_UNUSED, sqlite3_value **argv)
{
	if (sqlite3_value_type(argv[0]) != SQLITE_NULL)
		sqlite3_result_text(context,
				    sqlite3_mprintf("0x%llx", sqlite3_value_int64(argv[0])), -1,
				    sqlite3_free);
}

void sql_add_functions(sqlite3 *db)
{
	int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;

	sqlite3_create_function(db, "percentile", 2, flags, NULL, NULL, percentile_step,
				percentile_final);
	sqlite3_create_function(db, "median", 1, flags, NULL, NULL, percentile_step,
				percentile_final);
	sqlite3_create_function(db, "address", 1, flags, NULL, address, NULL, NULL);
}
