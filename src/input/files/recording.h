/*
 * The events of one file that is not CTF. A reader adds them field by field, in any order of time.
 * Their bytes wait in a temporary file, and come out as one stream for each CPU.
 */
#pragma once

#include "base/bytes.h"
#include "input/files/initcalls.h"
#include "input/files/spool.h"
#include "input/files/survey.h"

#include <stdio.h>

/* Made-up tids start here, past the greatest that Linux gives. */
#define FIRST_MADE_UP_TID 5000000

struct recording {
	const char *path;
	const struct file_format *format;
	struct intake *intake;
	struct initcalls *initcalls;
	GTimeZone *zone;   /* for times of day that state none */
	double clock_rate; /* in ticks a second, if the user gave one; else 0 */

	/* For the reader to set, where the file tells. The recording frees the strings. */
	struct source about; /* its `path` is set only if that has syms/kallsyms */
	bool is_wall_clock;  /* else times count from boot */
	bool used_zone;
	bool is_in_order;     /* so a time that its neighbours contradict is damaged */
	bool was_overwritten; /* each CPU's oldest events are gone */
	const char *likely_machine, *caveat; /* constants, or NULL */
	int64_t boot_time;                   /* or NONE */
	int64_t clock_offset; /* epoch time less its own, if it states that exactly; else 0 */
	uint64_t digest;      /* if not 0, the same for every form of this recording */
	int64_t unread;       /* lines or records */
	int64_t shortened;    /* lines */

	int64_t events, first, last;
	struct recording_state *state;
};

/* `path` and `spool` must outlive it. */
struct recording *recording_new(const char *path, const struct file_format *format,
				struct intake *intake, struct spool *spool);
void recording_free(void *data);

/* An event is a name, its contexts if any, its fields, and an end. Beginning anew drops it. */
void recording_start(struct recording *recording, struct slice name);
void recording_put_int(struct recording *recording, struct slice name, int64_t value);
void recording_put_hex(struct recording *recording, struct slice name, int64_t value);
void recording_put_text(struct recording *recording, struct slice name, struct slice text);
void recording_ints(struct recording *recording, const char *name, const int64_t *values,
		    size_t count);

/* Contexts. A thread's name may be empty. */
void recording_thread(struct recording *recording, int64_t tid, struct slice name);
void recording_context(struct recording *recording, const char *name, int64_t value);

static inline void recording_begin(struct recording *recording, const char *name)
{
	recording_start(recording, slice_of(name));
}

static inline void recording_int(struct recording *recording, const char *name, int64_t value)
{
	recording_put_int(recording, slice_of(name), value);
}

static inline void recording_slice(struct recording *recording, const char *name, struct slice text)
{
	recording_put_text(recording, slice_of(name), text);
}

static inline void recording_text(struct recording *recording, const char *name, const char *text)
{
	recording_slice(recording, name, slice_of(text));
}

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

/* The time of an event whose clock counts ticks. Without `clock_rate`, no duration is true. */
int64_t recording_ticks(struct recording *recording, int64_t ticks);

/* Says that the file has no true times, and why, which must be a constant. */
void recording_lacks_times(struct recording *recording, const char *caveat);

/* Makes the recording last until `ts`, if its events end before that. */
void recording_extend(struct recording *recording, int64_t ts);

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

/*
 * Takes out of `part` the events that `whole` has too, if the two recorded the same thing. `shift`
 * is how far the clock of `whole` is ahead.
 */
void recording_subtract(struct recording *part, const struct recording *whole, int64_t shift);

bool recording_declares(const struct recording *recording, const char *name);
struct landmark *recording_landmark(const struct recording *recording, bool wants_printks);

/*
 * Adds the recording as a source to its intake, which then owns it. If `host` is not NULL, the
 * source belongs to that trace's host.
 */
void recording_submit(struct recording *recording, const struct landmark *host,
		      int64_t clock_offset);
