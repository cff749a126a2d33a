/*
 * An event's fields by the kernel's names and in the kernel's units, whichever tracer wrote them.
 */
#pragma once

#include "dialect/abi.h"
#include "dialect/names.h"
#include "store/states.h"

#define MAX_FIELDS 12

enum field_type {
	AS_INT,
	AS_TID,  /* the kernel says "pid" and LTTng "tid" */
	AS_TGID, /* the kernel says "tgid" and LTTng "pid" */
	AS_PRIO, /* read it with read_prio() */
	AS_TEXT,
	AS_INTS,
	AS_LIST,      /* of anything */
	AS_TCP_STATE, /* read it with read_tcp_state() */
	AS_RWBS,      /* read it with read_disk_op() */
};

/*
 * `names` has the field's name in each kernel version, with spaces between. It starts with "?" if
 * the event is of use without the field. A list of these ends with one that has no names.
 */
struct field_spec {
	const char *names;
	enum field_type type;
};

/* Where one class has the fields of a list. Each is NULL if the class lacks it. */
struct bound_fields {
	const struct field *at[MAX_FIELDS];
	int prio_bias;
};

/* False if the class lacks a field that is not optional. `specs` may be NULL. */
bool fields_bind(const struct event_class *class, const struct field_spec *specs,
		 struct bound_fields *bound);

/* On the kernel's scale, or NONE. */
static inline int64_t read_prio(const struct event *event, const struct bound_fields *bound,
				size_t index)
{
	const struct field *field = bound->at[index];

	return field ? (int32_t)event_int(event, field, 0) + (int64_t)bound->prio_bias : NONE;
}

enum tcp_state {
	TCP_STATE_OTHER,
	TCP_STATE_ESTABLISHED,
	TCP_STATE_SYN_SENT,
	TCP_STATE_SYN_RECEIVED
};

enum tcp_state read_tcp_state(const struct event *event, const struct field *field);

enum disk_op read_disk_op(const struct event *event, const struct field *field);
bool is_readahead(const struct event *event, const struct field *field);

/* A syscall's result, which is negative for an error even if it was recorded as unsigned. */
static inline int64_t read_result(const struct event *event, const struct field *field)
{
	int64_t value = event_int(event, field, NONE);

	return field && field->size == sizeof(uint32_t) && value > UINT32_MAX - ERROR_NUMBERS
		       ? (int32_t)value
		       : value;
}
