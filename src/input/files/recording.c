#include "input/files/recording.h"

#include "base/aliases.h"
#include "base/error.h"
#include "dialect/names.h"
#include "input/files/recording_state.h"

#include <sys/stat.h>

/* Limits the classes, since text that only looks like fields could make one for every line. */
#define MAX_CLASSES 20000

enum shape_kind {
	SHAPE_INT = 'i',
	SHAPE_HEX = 'x',
	SHAPE_LIST = 'l',
	SHAPE_TEXT = 's'
};

static void track_free(void *data)
{
	struct track *track = data;

	if (!track)
		return;
	spool_track_clear(&track->events);
	g_array_unref(track->losses);
	g_free(track);
}

struct recording *recording_new(const char *path, const struct file_format *format,
				struct intake *intake, struct spool *spool)
{
	struct stat status;
	struct recording *recording = g_new(struct recording, 1);

	*recording = (struct recording){ path,
					 format,
					 intake,
					 .boot_time = NONE,
					 .first = INT64_MAX,
					 .state = g_new(struct recording_state, 1) };
	recording->about.bytes = stat(path, &status) == 0 ? status.st_size : 0;
	*recording->state = (struct recording_state){
		.spool = spool,
		.tracks = g_ptr_array_new_with_free_func(track_free),
		.classes = g_ptr_array_new_with_free_func((GDestroyNotify)event_class_free),
		.widths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	return recording;
}

void recording_free(void *data)
{
	struct recording *recording = data;

	if (!recording)
		return;
	struct recording_state *state = recording->state;

	g_ptr_array_unref(state->tracks);
	g_ptr_array_unref(state->classes);
	intmap_clear(&state->by_shape);
	g_hash_table_unref(state->widths);
	bytes_clear(&state->shape);
	bytes_clear(&state->data);
	bytes_clear(&state->held.data);
	g_free(state);
	g_free(recording->about.path);
	g_free(recording->about.hostname);
	g_free(recording->about.kernel);
	g_free(recording->about.machine);
	g_free(recording->about.tracer);
	g_free(recording);
}

void recording_start(struct recording *recording, struct slice name)
{
	struct recording_state *state = recording->state;

	state->shape.len = state->data.len = 0;
	state->contexts = state->fields = 0;
	bytes_append(&state->shape, name.text, name.len);
}

/* A zero byte comes before each field, and so no name can pass for two. */
static inline struct bytes *add_field(struct recording_state *state, enum shape_kind kind,
				      struct slice name)
{
	bytes_little(&state->shape, (uint64_t)kind << CHAR_BIT, 2);
	bytes_append(&state->shape, name.text, name.len);
	state->fields++;
	return &state->data;
}

void recording_put_int(struct recording *recording, struct slice name, int64_t value)
{
	bytes_little(add_field(recording->state, SHAPE_INT, name), (uint64_t)value, sizeof value);
}

void recording_put_hex(struct recording *recording, struct slice name, int64_t value)
{
	bytes_little(add_field(recording->state, SHAPE_HEX, name), (uint64_t)value, sizeof value);
}

void recording_ints(struct recording *recording, const char *name, const int64_t *values,
		    size_t count)
{
	struct bytes *data = add_field(recording->state, SHAPE_LIST, slice_of(name));

	bytes_little(data, count, sizeof(uint32_t));
	for (size_t i = 0; i < count; i++)
		bytes_little(data, (uint64_t)values[i], sizeof *values);
}

void recording_put_text(struct recording *recording, struct slice name, struct slice text)
{
	struct bytes *data = add_field(recording->state, SHAPE_TEXT, name);

	bytes_append(data, text.text, text.len ? strnlen(text.text, text.len) : 0);
	bytes_little(data, 0, 1);
}

void recording_context(struct recording *recording, const char *name, int64_t value)
{
	recording_int(recording, name, value);
	recording->state->contexts = recording->state->fields;
}

void recording_thread(struct recording *recording, int64_t tid, struct slice name)
{
	recording_int(recording, "tid", tid);
	/* ftrace writes <...> for a name that it has forgotten, and <idle>. */
	if (name.len && !(name.text[0] == '<' && slice_ends(name, ">")))
		recording_slice(recording, "procname", name);
	recording->state->contexts = recording->state->fields;
}

static struct field *field_of(enum shape_kind kind, const char *name)
{
	if (kind == SHAPE_TEXT)
		return field_new(name, FIELD_STRING, 0);
	if (kind == SHAPE_LIST) {
		struct field *list = field_new(name, FIELD_LIST, 0);

		field_add(list, field_of(SHAPE_HEX, ""));
		return list;
	}
	struct field *field =
		field_new(name, kind == SHAPE_HEX ? FIELD_UNSIGNED : FIELD_SIGNED, sizeof(int64_t));

	field->hex = kind == SHAPE_HEX;
	return field;
}

uint32_t recording_class(struct recording *recording, struct event_class *class)
{
	struct recording_state *state = recording->state;

	if (state->classes->len == MAX_CLASSES) {
		event_class_free(class);
		return 0;
	}
	g_ptr_array_add(state->classes, class);
	g_hash_table_insert(state->widths, g_strdup(class->name),
			    GUINT_TO_POINTER(class->layout->children->len - class->contexts));
	return state->classes->len;
}

void recording_declare(struct recording *recording, const char *name)
{
	if (!recording_declares(recording, name))
		g_hash_table_insert(recording->state->widths, g_strdup(name), NULL);
}

static NEVER_INLINE uint32_t add_class(struct recording *recording)
{
	struct recording_state *state = recording->state;
	struct field *layout = field_new("", FIELD_STRUCT, 0);

	*bytes_reserve(&state->shape, 1) = '\0';

	const char *name = (const char *)state->shape.data, *end = name + state->shape.len;

	for (const char *part = name + strlen(name) + 1; part < end; part += strlen(part) + 1)
		field_add(layout, field_of((enum shape_kind)part[0], part + 1));
	return recording_class(recording, event_class_new(name, layout, state->contexts));
}

/* The number of the unfinished event's class, or 0 if there are too many. */
static uint32_t class_of(struct recording *recording)
{
	struct recording_state *state = recording->state;
	uint64_t key = hash_bytes(state->contexts, state->shape.data, state->shape.len);
	uint32_t known = (uint32_t)intmap_get(&state->by_shape, key);

	if (!known && state->classes->len < MAX_CLASSES && state->shape.len)
		intmap_set(&state->by_shape, key, known = add_class(recording));
	return known;
}

bool recording_is_short(const struct recording *recording)
{
	const struct recording_state *state = recording->state;
	g_autofree char *name = g_strndup((const char *)state->shape.data, state->shape.len);

	return state->fields - state->contexts <
	       GPOINTER_TO_UINT(g_hash_table_lookup(state->widths, name));
}

bool recording_declares(const struct recording *recording, const char *name)
{
	return g_hash_table_contains(recording->state->widths, name);
}

static struct track *track_of(struct recording_state *state, int64_t cpu)
{
	if (cpu < NO_CPU || cpu >= MAX_CPUS)
		return NULL;
	if (cpu + 1 >= state->tracks->len)
		g_ptr_array_set_size(state->tracks, (int)cpu + 2);
	if (!state->tracks->pdata[cpu + 1]) {
		struct track track = { .losses = g_array_new(FALSE, FALSE, sizeof(struct loss)) };

		state->tracks->pdata[cpu + 1] = g_memdup2(&track, sizeof track);
	}
	return state->tracks->pdata[cpu + 1];
}

static struct loss *open_loss(const struct track *track)
{
	struct loss *loss = track->losses->len ? &g_array_index(track->losses, struct loss,
								track->losses->len - 1)
					       : NULL;

	return loss && loss->to == FOR_EVER ? loss : NULL;
}

static inline void keep(struct recording *recording, struct track *track, struct spooled event,
			const void *data)
{
	struct loss *loss = open_loss(track);

	if (loss)
		loss->to = event.ts;
	spool_add(recording->state->spool, &track->events, event, data);
	good_times_add(&recording->state->times, event.ts);
	recording->first = MIN(recording->first, event.ts);
	recording->last = MAX(recording->last, event.ts);
	recording->events++;
}

/* `next` is the time of the event after it, or NONE. */
static void judge_held(struct recording *recording, int64_t next)
{
	struct held_event *held = &recording->state->held;
	struct track *track = g_steal_pointer(&held->track);

	if (was_spike(&recording->state->times, next))
		recording_damage(recording, held->cpu);
	else
		keep(recording, track, held->event, held->data.data);
}

bool recording_add(struct recording *recording, uint32_t class, int64_t ts, int64_t cpu,
		   const struct bytes *data)
{
	struct recording_state *state = recording->state;
	struct track *track =
		class && is_time(ts) && data->len <= EVENT_MAX_SIZE ? track_of(state, cpu) : NULL;
	struct spooled event = { ts, class - 1, (uint32_t)data->len };

	progress_beat(recording->intake->progress);
	if (!track)
		return false;
	if (G_UNLIKELY(state->held.track))
		judge_held(recording, ts);
	if (!is_far_out(&state->times, ts) || !recording->is_in_order) {
		keep(recording, track, event, data->data);
		return true;
	}
	state->held = (struct held_event){ track, cpu, event, state->held.data };
	state->held.data.len = 0;
	bytes_append(&state->held.data, data->data, data->len);
	return true;
}

bool recording_end(struct recording *recording, int64_t ts, int64_t cpu)
{
	return is_time(ts) &&
	       recording_add(recording, class_of(recording), ts, cpu, &recording->state->data);
}

void recording_lacks_times(struct recording *recording, const char *caveat)
{
	if (recording->caveat == caveat)
		return;
	recording->caveat = caveat;
	recording_declare(recording, NO_TRUE_TIMES);
}

int64_t recording_ticks(struct recording *recording, int64_t ticks)
{
	if (recording->clock_rate > 0)
		return (int64_t)MIN((long double)ticks * SECOND / recording->clock_rate,
				    INT64_MAX / 2);
	recording_lacks_times(
		recording, "its clock counts ticks, which are shown as nanoseconds, so no duration "
			   "is true and no delay is a finding; give their rate with --clock-rate, "
			   "or record with the clock mono");
	return ticks;
}

void recording_extend(struct recording *recording, int64_t ts)
{
	if (ts <= recording->last)
		return;
	recording_begin(recording, "ttop:end");
	recording_end(recording, ts, NO_CPU);
}

static void add_loss(struct recording *recording, int64_t cpu, enum gap_kind kind, int64_t count)
{
	struct track *track = track_of(recording->state, cpu);

	if (recording->state->held.track)
		judge_held(recording, NONE);
	if (!track)
		return;

	struct loss loss = { kind, track->events.count ? track->events.latest : NONE, FOR_EVER,
			     count };
	struct loss *earlier = open_loss(track);

	if (!earlier)
		g_array_append_val(track->losses, loss);
	else if (count != NONE)
		earlier->count = wrapping_add(MAX(earlier->count, 0), count);
}

void recording_lose(struct recording *recording, int64_t cpu, int64_t count)
{
	add_loss(recording, cpu, GAP_LOST, count);
}

void recording_damage(struct recording *recording, int64_t cpu)
{
	add_loss(recording, cpu, GAP_DAMAGED, NONE);
}

void recording_overwrite(struct recording *recording, int64_t cpu)
{
	struct track *track = track_of(recording->state, cpu);

	if (track)
		track->was_overwritten = true;
}

/* Stacks are named as LTTng's are, from syms/kallsyms under the source's path. */
void recording_save_kallsyms(struct recording *recording, const char *kallsyms)
{
	g_autofree char *folder =
		g_build_filename(recording->intake->scratch, "symbols-XXXXXX", NULL);

	if (!kallsyms || !g_mkdtemp(folder))
		return;

	g_autofree char *syms = g_build_filename(folder, "syms", NULL);
	g_autofree char *path = g_build_filename(syms, "kallsyms", NULL);

	if (g_mkdir_with_parents(syms, 0700) != 0 ||
	    !g_file_set_contents_full(path, kallsyms, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
		return;
	aliases_add(recording->intake->sources->aliases, folder, recording->path);
	recording->about.path = g_steal_pointer(&folder);
}

bool recording_seal(struct recording *recording, GError **error)
{
	struct recording_state *state = recording->state;

	if (state->held.track)
		judge_held(recording, NONE);
	if (!recording->events)
		return fail(error, ERROR_FAILED, "%s: no event can be read in it", recording->path);
	for (guint i = 0; i < state->tracks->len; i++)
		if (state->tracks->pdata[i])
			spool_seal(state->spool,
				   &((struct track *)state->tracks->pdata[i])->events);
	return !state->spool->error ||
	       fail(error, ERROR_FAILED, "%s: %s", recording->intake->scratch,
		    g_strerror(state->spool->error));
}
