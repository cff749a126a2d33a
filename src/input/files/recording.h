/*
 * The events of one file that is not CTF. A reader adds them field by field, in any order of time.
 * Their bytes wait in a temporary file, and come out as one stream for each CPU.
 */
#pragma once

#include "base/bytes.h"
#include "input/files/initcalls.h"
#include "input/files/survey.h"

#include <stdio.h>

#define COUNTER_CLOCK_CAVEAT                                                                       \
	"its clock counts ticks, which are shown as nanoseconds, so no duration is true; record "  \
	"with the clock mono"

struct recording {
	const char *path;
	const struct file_format *format;
	struct intake *intake;
	struct initcalls *initcalls;
	GTimeZone *zone; /* for times of day that state none */

	/* For the reader to set, where the file tells. The recording frees the strings. */
	struct source about; /* hostname, kernel, machine, and `path` if it has syms/kallsyms */
	bool is_wall_clock;  /* else times count from boot */
	bool used_zone;
	bool was_overwritten;                /* each CPU's oldest events are gone */
	const char *likely_machine, *caveat; /* constants, or NULL */
	int64_t boot_time;                   /* or NONE */
	int64_t clock_offset; /* epoch time less its own, if it states that exactly; else 0 */
	uint64_t digest;      /* if not 0, the same for every form of this recording */
	int64_t unread;       /* lines or records */

	int64_t events, first, last;
	struct recording_state *state;
};

/* `path` must outlive it. */
struct recording *recording_new(const char *path, const struct file_format *format,
				struct intake *intake, GError **error);
void recording_free(void *data);

/* An event is a name, its contexts if any, its fields, and an end. Beginning anew drops it. */
void recording_begin(struct recording *recording, const char *name);
void recording_thread(struct recording *recording, int64_t tid, const char *name);
void recording_stack(struct recording *recording, const int64_t *addresses, size_t count);
void recording_int(struct recording *recording, const char *name, int64_t value);
void recording_hex(struct recording *recording, const char *name, int64_t value);
void recording_ints(struct recording *recording, const char *name, const int64_t *values,
		    size_t count);
void recording_text(struct recording *recording, const char *name, const char *text);
/* False if the time or the CPU is out of range. */
bool recording_end(struct recording *recording, int64_t ts, int64_t cpu);

/*
 * The faster way, for a reader that packs events itself. This takes `class`, and gives a number for
 * it, or 0 if there are too many.
 */
uint32_t recording_class(struct recording *recording, struct event_class *class);

/* Adds an event of such a class. False if that is 0, or as for recording_end(). */
bool recording_add(struct recording *recording, uint32_t class, int64_t ts, int64_t cpu,
		   const struct bytes *data);

/* Says that events of this name were being recorded, though there may be none. */
void recording_declare(struct recording *recording, const char *name);

/* Whether the unfinished event lacks fields that the last of its name had, as a cut line would. */
bool recording_is_short(const struct recording *recording);

/* Events were lost on that CPU since its latest. `count` may be NONE. */
void recording_lose(struct recording *recording, int64_t cpu, int64_t count);

/* The same for events that the file had, and that cannot be read. */
void recording_damage(struct recording *recording, int64_t cpu);

/* That CPU's events before the first that it has were overwritten. */
void recording_overwrite(struct recording *recording, int64_t cpu);

/* Has the kernel's stacks named from this text, which may be NULL. */
void recording_save_kallsyms(struct recording *recording, const char *kallsyms);

/* Ends the adding. The rest may be called only after this. */
bool recording_seal(struct recording *recording, GError **error);

/* Whether `whole` has the events of `part`, to the microsecond. */
bool recording_includes(const struct recording *whole, const struct recording *part);

bool recording_declares(const struct recording *recording, const char *name);
struct landmark *recording_landmark(const struct recording *recording, bool wants_printks);

/*
 * Adds the recording as a source to its intake, which then owns it. If `host` is not NULL, the
 * source belongs to that trace's host.
 */
void recording_submit(struct recording *recording, const struct landmark *host,
		      int64_t clock_offset);
