#include "report/priority_words.h"

void describe_priority(GString *out, int64_t prio)
{
	if (prio < 0)
		g_string_append(out, "deadline");
	else if (prio < FIRST_NORMAL_PRIO)
		g_string_append_printf(out, "real-time %" PRId64, FIRST_NORMAL_PRIO - 1 - prio);
	else
		g_string_append_printf(out, "nice %" PRId64, prio - NORMAL_PRIO);
}

void describe_rivalry(GString *out, struct priority theirs, struct priority own)
{
	bool is_boosted = theirs.own != theirs.now && theirs.own != NONE;

	if (theirs.now == NONE || own.now == NONE ||
	    (theirs.now == own.now && own.now == NORMAL_PRIO))
		return;
	g_string_append(out, " (");
	describe_priority(out, theirs.now);
	if (is_boosted) {
		g_string_append(out, ", boosted from ");
		describe_priority(out, theirs.own);
	}
	g_string_append(out, theirs.now == own.now  ? ", like its own"
			     : theirs.now < own.now ? ", above its "
						    : ", below its ");
	if (theirs.now != own.now && theirs.now >= 0 && own.now >= 0 && is_real_time(theirs.now) &&
	    is_real_time(own.now))
		g_string_append_printf(out, "%" PRId64, FIRST_NORMAL_PRIO - 1 - own.now);
	else if (theirs.now != own.now)
		describe_priority(out, own.now);
	g_string_append_c(out, ')');
}
