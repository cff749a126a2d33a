/* The "ttop" tracepoint provider. LTTng reads this header several times over. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER ttop

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "record/preload/events.h"

#if !defined(TTOP_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TTOP_EVENTS_H

#include <lttng/tracepoint.h>
#include <stdint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(ttop, stack,
	LTTNG_UST_TP_ARGS(const char *, call, uint64_t, dur, const uint64_t *, frames,
			  unsigned, depth),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(call, call)
		lttng_ust_field_integer(uint64_t, dur, dur)
		lttng_ust_field_sequence_hex(uint64_t, frames, frames, unsigned, depth)))

LTTNG_UST_TRACEPOINT_EVENT(ttop, python,
	LTTNG_UST_TP_ARGS(const char *, msg),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_string(msg, msg)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
