/* What the Python hook calls, through ctypes. */
#include "record/preload/events.h"

__attribute__((visibility("default"))) void ttop_python(const char *message);

void ttop_python(const char *message)
{
	lttng_ust_tracepoint(ttop, python, message);
}
