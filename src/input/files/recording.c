#include "input/files/recording.h"

#include "base/error.h"
#include "input/files/spool.h"

#include <sys/stat.h>
#include <unistd.h>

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
	g_array_unref(track->events);
	g_array_unref(track->losses);
	g_free(track);
}

static FILE *open_unnamed(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "spool-XXXXXX", NULL);
	int fd = g_mkdir_with_parents(folder, 0700) == 0 ? g_mkstemp(path) : -1;

	if (fd < 0)
		return NULL;
	unlink(path);
	return fdopen(fd, "w+");
}

struct recording *recording_new(const char *path, const struct file_format *format,
				struct intake *intake, GError **error)
{
	FILE *file = open_unnamed(intake->scratch);
	struct stat status;

	if (!file) {
		fail_errno(error, intake->scratch);
		return NULL;
	}
	struct recording *recording = g_new(struct recording, 1);

	*recording = (struct recording){ path,
					 format,
					 intake,
					 .boot_time = NONE,
					 .first = INT64_MAX,
					 .spool = g_new(struct spool, 1) };
	recording->about.bytes = stat(path, &status) == 0 ? status.st_size : 0;
	*recording->spool = (struct spool){
		.file = file,
		.tracks = g_ptr_array_new_with_free_func(track_free),
		.classes = g_ptr_array_new_with_free_func((GDestroyNotify)event_class_free),
		.by_shape = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.widths = g_hash_table_new(g_str_hash, g_str_equal),
		.shape = g_string_new(NULL),
	};
	return recording;
}

void recording_free(void *data)
{
	struct recording *recording = data;

	if (!recording)
		return;
	struct spool *spool = recording->spool;

	if (spool->file)
		fclose(spool->file);
	g_clear_pointer(&spool->map, g_mapped_file_unref);
	g_ptr_array_unref(spool->tracks);
	g_ptr_array_unref(spool->classes);
	g_hash_table_unref(spool->by_shape);
	g_hash_table_unref(spool->widths);
	g_string_free(spool->shape, TRUE);
	bytes_clear(&spool->data);
	g_free(spool);
	g_free(recording->about.path);
	g_free(recording->about.hostname);
	g_free(recording->about.kernel);
	g_free(recording->about.machine);
	g_free(recording);
}

static void append_name(GString *shape, const char *name)
{
	g_string_append_len(shape, name, (gssize)strcspn(name, "\n"));
}

void recording_begin(struct recording *recording, const char *name)
{
	struct spool *spool = recording->spool;

	append_name(g_string_truncate(spool->shape, 0), name);
	spool->data.len = 0;
	spool->contexts = spool->fields = 0;
}

static struct bytes *add_field(struct spool *spool, enum shape_kind kind, const char *name)
{
	g_string_append_c(spool->shape, '\n');
	g_string_append_c(spool->shape, (char)kind);
	append_name(spool->shape, name);
	spool->fields++;
	return &spool->data;
}

void recording_int(struct recording *recording, const char *name, int64_t value)
{
	bytes_little(add_field(recording->spool, SHAPE_INT, name), (uint64_t)value, sizeof value);
}

void recording_hex(struct recording *recording, const char *name, int64_t value)
{
	bytes_little(add_field(recording->spool, SHAPE_HEX, name), (uint64_t)value, sizeof value);
}

void recording_ints(struct recording *recording, const char *name, const int64_t *values,
		    size_t count)
{
	struct bytes *data = add_field(recording->spool, SHAPE_LIST, name);

	bytes_little(data, count, sizeof(uint32_t));
	for (size_t i = 0; i < count; i++)
		bytes_little(data, (uint64_t)values[i], sizeof *values);
}

void recording_text(struct recording *recording, const char *name, const char *text)
{
	bytes_append(add_field(recording->spool, SHAPE_TEXT, name), text, strlen(text) + 1);
}

void recording_thread(struct recording *recording, int64_t tid, const char *name)
{
	recording_int(recording, "tid", tid);
	/* ftrace writes <...> for a name that it has forgotten, and <idle>. */
	if (name && *name && !(name[0] == '<' && g_str_has_suffix(name, ">")))
		recording_text(recording, "procname", name);
	recording->spool->contexts = recording->spool->fields;
}

void recording_stack(struct recording *recording, const int64_t *addresses, size_t count)
{
	recording_ints(recording, "callstack_kernel", addresses, count);
	recording->spool->contexts = recording->spool->fields;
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

/* The class's index plus one, or 0 if there are too many. */
static guint class_of(struct spool *spool)
{
	guint known = GPOINTER_TO_UINT(g_hash_table_lookup(spool->by_shape, spool->shape->str));

	if (known || spool->classes->len == MAX_CLASSES || !spool->shape->len)
		return known;
	g_auto(GStrv) parts = g_strsplit(spool->shape->str, "\n", 0);
	struct field *layout = field_new("", FIELD_STRUCT, 0);

	for (char **part = parts + 1; *part; part++)
		field_add(layout, field_of((enum shape_kind)(*part)[0], *part + 1));
	struct event_class *class = event_class_new(parts[0], layout, spool->contexts);

	g_ptr_array_add(spool->classes, class);
	g_hash_table_insert(spool->widths, class->name,
			    GUINT_TO_POINTER(spool->fields - spool->contexts));
	g_hash_table_insert(spool->by_shape, g_strdup(spool->shape->str),
			    GUINT_TO_POINTER(spool->classes->len));
	return spool->classes->len;
}

bool recording_is_short(const struct recording *recording)
{
	const struct spool *spool = recording->spool;
	g_autofree char *name = g_strndup(spool->shape->str, strcspn(spool->shape->str, "\n"));

	return spool->fields - spool->contexts <
	       GPOINTER_TO_UINT(g_hash_table_lookup(spool->widths, name));
}

bool recording_declares(const struct recording *recording, const char *name)
{
	return g_hash_table_contains(recording->spool->widths, name);
}

static struct track *track_of(struct spool *spool, int64_t cpu)
{
	if (cpu < NO_CPU || cpu >= MAX_CPUS)
		return NULL;
	if (cpu + 1 >= spool->tracks->len)
		g_ptr_array_set_size(spool->tracks, (int)cpu + 2);
	if (!spool->tracks->pdata[cpu + 1]) {
		struct track track = { g_array_new(FALSE, FALSE, sizeof(struct spooled)),
				       g_array_new(FALSE, FALSE, sizeof(struct loss)) };

		spool->tracks->pdata[cpu + 1] = g_memdup2(&track, sizeof track);
	}
	return spool->tracks->pdata[cpu + 1];
}

static struct loss *open_loss(const struct track *track)
{
	struct loss *loss = track->losses->len ? &g_array_index(track->losses, struct loss,
								track->losses->len - 1)
					       : NULL;

	return loss && loss->to == FOR_EVER ? loss : NULL;
}

bool recording_end(struct recording *recording, int64_t ts, int64_t cpu)
{
	struct spool *spool = recording->spool;
	struct track *track =
		is_time(ts) && spool->data.len <= EVENT_MAX_SIZE ? track_of(spool, cpu) : NULL;
	guint class = track ? class_of(spool) : 0;

	progress_beat(recording->intake->progress);
	if (!class)
		return false;
	struct spooled event = { ts, spool->size, (uint32_t)spool->data.len, class - 1 };
	struct loss *loss = open_loss(track);

	if (loss)
		loss->to = ts;
	g_array_append_val(track->events, event);
	if (spool->data.len)
		spool->size += fwrite(spool->data.data, 1, spool->data.len, spool->file);
	recording->first = MIN(recording->first, ts);
	recording->last = MAX(recording->last, ts);
	recording->events++;
	return true;
}

void recording_lose(struct recording *recording, int64_t cpu, int64_t count)
{
	struct track *track = track_of(recording->spool, cpu);

	if (!track)
		return;
	guint len = track->events->len;
	struct loss loss = { len ? g_array_index(track->events, struct spooled, len - 1).ts : NONE,
			     FOR_EVER, count };
	struct loss *earlier = open_loss(track);

	if (!earlier)
		g_array_append_val(track->losses, loss);
	else if (count != NONE)
		earlier->count = wrapping_add(MAX(earlier->count, 0), count);
}

static int by_time(const void *a, const void *b)
{
	return compare_ints(((const struct spooled *)a)->ts, ((const struct spooled *)b)->ts);
}

bool recording_seal(struct recording *recording, GError **error)
{
	struct spool *spool = recording->spool;

	if (!recording->events)
		return fail(error, ERROR_FAILED, "%s: no event can be read in it", recording->path);
	/* Room for a reader that loads a whole word at the end. */
	fwrite(&(uint64_t){ 0 }, sizeof(uint64_t), 1, spool->file);
	if (fflush(spool->file) != 0 || ferror(spool->file) ||
	    !(spool->map = g_mapped_file_new_from_fd(fileno(spool->file), FALSE, NULL)))
		return fail_errno(error, recording->intake->scratch);
	fclose(g_steal_pointer(&spool->file));
	for (guint i = 0; i < spool->tracks->len; i++) {
		const struct track *track = spool->tracks->pdata[i];

		/* The sort is stable, so events with equal times keep the file's order. */
		if (track)
			g_array_sort(track->events, by_time);
		progress_beat(recording->intake->progress);
	}
	return true;
}
