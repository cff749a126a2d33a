/*
 * Turns the kernel's binary trace records into ttop's events, going by the formats that tracefs
 * gives. Both trace.dat and perf.data hold such records, and such formats. None of this
 * is in a build without libtraceevent.
 */
#pragma once

#include "base/bytes.h"
#include "base/words.h"
#include "event/field.h"

struct tracepoints;

/* One kind of event. */
struct tracepoint {
	char *system, *name;
	uint32_t id;
	uint32_t classes[2]; /* for the reader's own use */
	bool is_stack;       /* it is ftrace's kernel_stack */
	bool has_old_states; /* it prints prev_state as Linux did before 4.14 */

	/* The rest is private. */
	char *format; /* until it is parsed */
	struct tep_event *parsed;
	GArray *steps;
};

/* Every record starts with these. */
enum {
	COMMON_TYPE_AT = 0,
	COMMON_FLAGS_AT = 2,
	COMMON_PID_AT = 4,
	COMMON_SIZE = 8
};

struct tracepoints *tracepoints_new(void);
void tracepoints_free(struct tracepoints *all);

void tracepoints_set_machine(struct tracepoints *all, bool is_big_endian, size_t long_size);

/* Leaves the addresses of functions and strings as numbers, as perf does. */
void tracepoints_keep_addresses(struct tracepoints *all);

/* These copy their texts, which are the files of tracefs and /proc that they are named after. */
void tracepoints_add_format(struct tracepoints *all, const char *system, struct slice format);
void tracepoints_add_kallsyms(struct tracepoints *all, struct slice text);
void tracepoints_add_printk_formats(struct tracepoints *all, struct slice text);

/* What tracepoints_add_kallsyms() was given, or NULL. */
const char *tracepoints_kallsyms(const struct tracepoints *all);

/* Of struct tracepoint, in the order of their formats. */
const GPtrArray *tracepoints_list(const struct tracepoints *all);

/* NULL if there is no such format, or it cannot be parsed. */
struct tracepoint *tracepoints_find(struct tracepoints *all, uint64_t id);

/*
 * Has tracepoint_pack() call `rename` on the name of each initcall, whose code may be gone by the
 * time that the symbols are saved.
 */
typedef const char *(*initcall_namer)(void *data, const char *traced, bool is_start);
void tracepoints_name_initcalls(struct tracepoints *all, initcall_namer rename, void *data);

/* Adds the event's own fields to a structure. */
void tracepoint_lay_out(const struct tracepoint *tracepoint, struct field *layout);

/* Appends those fields' values. Any that lie outside the record come out as zero or empty. */
void tracepoint_pack(struct tracepoints *all, const struct tracepoint *tracepoint,
		     struct slice record, struct bytes *out);
