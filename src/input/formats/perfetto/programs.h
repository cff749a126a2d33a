/* What a Perfetto trace has of programs: their tracks, processes, samples and logs. */
#pragma once

#include "input/formats/perfetto/sequences.h"
#include "input/formats/slices.h"

struct perfetto_programs {
	struct recording *recording;
	struct slice_threads threads;
	GHashTable *tracks;
};

struct perfetto_programs perfetto_programs_new(struct recording *recording);
void perfetto_programs_finish(struct perfetto_programs *programs);

/* One field of a packet, whose time is `ts` or NONE. Any that is not about programs is ignored. */
void perfetto_add_of_programs(struct perfetto_programs *programs, const struct sequences *all,
			      struct sequence *sequence, struct wire_field field, int64_t ts);
