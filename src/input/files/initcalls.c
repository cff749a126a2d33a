#include "input/files/initcalls.h"

#include "input/files/log.h"

/* How far apart a log line and its trace event may be. Printing the line takes a while. */
#define FARTHEST (50 * MILLISECOND)

struct initcall {
	int64_t tid, start, finish;
	const char *name;
	bool is_modules;
};

struct initcalls {
	GArray *calls;
	/* How far the trace's clock was ahead of the log's, at the last name in both. */
	int64_t lead;
};

void initcalls_free(struct initcalls *initcalls)
{
	g_array_unref(initcalls->calls);
	g_free(initcalls);
}

GMatchInfo *initcall_in(const struct log_entry *entry)
{
	const char *text = log_kernel_text(entry);

	return text && starts_with_word(text, "calling initcall")
		       ? match_line("^(?:calling |initcall) (?<name>\\w+)\\+\\S+ "
				    "(?<module>\\[\\w+\\] )?(?:@ "
				    "(?<tid>\\d+)|returned)",
				    text)
		       : NULL;
}

static void learn(struct initcalls *initcalls, const struct log *log)
{
	GArray *calls = initcalls->calls;
	struct log_cursor cursor = log_cursor_new(log);

	for (const struct log_entry *entry; log->is_since_boot && (entry = log_next(&cursor));) {
		g_autoptr(GMatchInfo) match = initcall_in(entry);
		g_autofree char *name = match ? match_text(match, "name") : NULL;

		if (!name)
			continue;
		struct initcall call = { match_int(match, "tid", NONE), entry->ts, entry->ts,
					 g_intern_string(name),
					 match_int(match, "module", NONE) != NONE };
		guint after = calls->len;

		while (call.tid == NONE && after &&
		       g_array_index(calls, struct initcall, after - 1).name != call.name)
			after--;
		if (call.tid != NONE)
			g_array_append_val(calls, call);
		else if (after)
			g_array_index(calls, struct initcall, after - 1).finish = entry->ts;
	}
}

struct initcalls *initcalls_from(const GPtrArray *logs)
{
	struct initcalls *initcalls = g_new0(struct initcalls, 1);

	initcalls->calls = g_array_new(FALSE, FALSE, sizeof(struct initcall));
	for (guint i = 0; i < logs->len; i++)
		learn(initcalls, logs->pdata[i]);
	return initcalls;
}

const char *initcalls_name(struct initcalls *initcalls, const char *traced, bool is_start,
			   int64_t tid, int64_t ts)
{
	const char *name = traced;
	int64_t least = FARTHEST;

	for (guint i = 0; is_time(ts) && i < initcalls->calls->len; i++) {
		const struct initcall *call = &g_array_index(initcalls->calls, struct initcall, i);
		int64_t lead = ts - (is_start ? call->start : call->finish);

		if (call->tid != tid)
			continue;
		if (is_start && g_str_equal(call->name, traced)) {
			initcalls->lead = lead;
			return traced;
		}
		if (call->is_modules && ABS(lead - initcalls->lead) < least) {
			least = ABS(lead - initcalls->lead);
			name = call->name;
		}
	}
	return name;
}
