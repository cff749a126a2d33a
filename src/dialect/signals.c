#include "dialect/signals.h"

#define LAST_SIGNAL 64

static const struct {
	const char *name;
	enum signal_action action;
} signals[] = {
	{ "0" },
	{ "HUP", ACTION_TERMINATE },
	{ "INT", ACTION_TERMINATE },
	{ "QUIT", ACTION_CORE },
	{ "ILL", ACTION_CORE },
	{ "TRAP", ACTION_CORE },
	{ "ABRT", ACTION_CORE },
	{ "BUS", ACTION_CORE },
	{ "FPE", ACTION_CORE },
	{ "KILL", ACTION_TERMINATE },
	{ "USR1", ACTION_TERMINATE },
	{ "SEGV", ACTION_CORE },
	{ "USR2", ACTION_TERMINATE },
	{ "PIPE", ACTION_TERMINATE },
	{ "ALRM", ACTION_TERMINATE },
	{ "TERM", ACTION_TERMINATE },
	{ "STKFLT", ACTION_TERMINATE },
	{ "CHLD" },
	{ "CONT" },
	{ "STOP" },
	{ "TSTP" },
	{ "TTIN" },
	{ "TTOU" },
	{ "URG" },
	{ "XCPU", ACTION_CORE },
	{ "XFSZ", ACTION_CORE },
	{ "VTALRM", ACTION_TERMINATE },
	{ "PROF", ACTION_TERMINATE },
	{ "WINCH" },
	{ "IO", ACTION_TERMINATE },
	{ "PWR", ACTION_TERMINATE },
	{ "SYS", ACTION_CORE },
};

enum signal_action signal_action(int64_t signal)
{
	if ((uint64_t)signal < G_N_ELEMENTS(signals))
		return signals[signal].action;
	return (uint64_t)signal <= LAST_SIGNAL ? ACTION_TERMINATE : ACTION_OTHER;
}

char *signal_name(int64_t signal)
{
	return (uint64_t)signal < G_N_ELEMENTS(signals)
		       ? g_strconcat("SIG", signals[signal].name, NULL)
		       : g_strdup_printf("signal %" PRId64, signal);
}
