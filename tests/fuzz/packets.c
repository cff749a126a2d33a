/* Fuzzes a whole small trace through the direct reader and the merge. */
#include "base/error.h"
#include "event/render.h"
#include "input/input.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static const char *const names[] = { "metadata", "channel_0", "channel_1", "channel_1_1" };

/* The library's own crashes are not what is looked for, so this replaces the other reader. */
bool babeltrace_open(const GArray *parts G_GNUC_UNUSED, struct source *source G_GNUC_UNUSED,
		     struct intake *intake G_GNUC_UNUSED, GError **error)
{
	return fail(error, ERROR_FAILED, "no fallback");
}

static void check_gap(void *data, const struct gap *gap)
{
	uint64_t *digest = data;

	g_assert(gap->from >= 0 && gap->to >= gap->from && gap->channel && gap->detail);
	*digest = hash_step(hash_step(*digest, (uint64_t)gap->from), (uint64_t)gap->to);
}

/* Returns a digest of the events and the gaps, in the order in which they came. */
static uint64_t read_events(const struct discovery *discovery, size_t batch)
{
	uint64_t digest = 0;
	const struct gap_listener listener = { check_gap, check_gap, &digest };
	g_autoptr(GError) error = NULL;
	g_autoptr(GString) text = g_string_new(NULL);
	struct input *input = input_open(discovery, &(struct input_options){ 0 }, &error);
	g_autofree struct event *events = g_new(struct event, batch);
	int64_t last = 0;

	g_assert(!input != !error);
	if (!input)
		return 0;
	g_assert(input_expected_end(input) >= 0);
	for (size_t count; (count = input_read(input, &listener, events, batch));) {
		for (const struct event *event = events; event < events + count; event++) {
			g_assert(event->ts >= last && event->ts < FOREVER && event_is_valid(event));
			last = event->ts;
			digest =
				hash_step(hash_step(digest, (uint64_t)last), (uint64_t)event->skew);
			digest = hash_bytes(digest, event->data, event->size);
			if (batch > 1)
				render_event(g_string_truncate(text, 0), event,
					     event->ts % 2 ? NOTATION_PLAIN : NOTATION_JSON);
		}
	}
	input_free(input);
	return digest;
}

/* Moves *data past the next file, which it puts in memory. */
static int take_file(const uint8_t **data, const uint8_t *end, struct trace_file *file)
{
	const uint8_t *mark =
		memmem(*data, (size_t)(end - *data), FILE_SEPARATOR, strlen(FILE_SEPARATOR));
	int fd = memfd_create(file->name, MFD_CLOEXEC);

	file->path = g_strdup_printf("/proc/self/fd/%d", fd);
	file->size = (mark ? mark : end) - *data;
	if (write(fd, *data, (size_t)file->size) != file->size)
		g_error("cannot write %s", file->path);
	*data = mark ? mark + strlen(FILE_SEPARATOR) : end;
	return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	const uint8_t *end = data + len;
	struct trace_file files[G_N_ELEMENTS(names)];
	int fds[G_N_ELEMENTS(names)];
	g_autoptr(GPtrArray) streams = g_ptr_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		files[i].name = names[i];
		fds[i] = take_file(&data, end, &files[i]);
		if (i)
			g_ptr_array_add(streams, &files[i]);
	}
	struct trace_folder folder = { "/proc/self/fd", files[0].path, streams };
	struct discovery *discovery = discovery_new();

	discovery->subject = g_strdup(folder.path);
	g_ptr_array_add(discovery->folders, &folder);
	uint64_t singly = read_events(discovery, 1);

	g_assert(!singly || read_events(discovery, 2 + len % 100) == singly);
	g_ptr_array_steal_index(discovery->folders, 0);
	discovery_free(discovery);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		close(fds[i]);
		g_free(files[i].path);
	}
	return 0;
}
