/* Fuzzes every reader of a file that is not CTF, from recognising it to the merge. */
#include "event/render.h"
#include "input/files/format.h"
#include "input/input.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#define BATCH 64

static void check_gap(void *data G_GNUC_UNUSED, const struct gap *gap)
{
	g_assert(gap->from >= 0 && gap->to >= gap->from && gap->channel && gap->detail);
}

static void read_events(const struct discovery *discovery)
{
	const struct gap_listener listener = { check_gap, check_gap, NULL };
	g_autoptr(GError) error = NULL;
	g_autoptr(GString) text = g_string_new(NULL);
	struct input *input =
		input_open(discovery, &(struct input_options){ .scratch = "fuzz-scratch" }, &error);
	struct event events[BATCH];
	int64_t last = 0;

	g_assert(!input != !error);
	if (!input)
		return;
	for (size_t count; (count = input_read(input, &listener, events, BATCH));)
		for (const struct event *event = events; event < events + count; event++) {
			g_assert(event->ts >= last && event->ts < FOREVER && event_is_valid(event));
			last = event->ts;
			render_event(g_string_truncate(text, 0), event, NOTATION_JSON);
		}
	input_free(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	const struct file_format *format = len ? format_of(data, MIN(len, HEAD_BYTES)) : NULL;

	if (!format || format->unpack)
		return 0;

	int fd = memfd_create("file", MFD_CLOEXEC);
	struct found_file file = { g_strdup_printf("/proc/self/fd/%d", fd), format };
	struct discovery *discovery = discovery_new();

	if (write(fd, data, len) != (ssize_t)len)
		g_error("cannot write %s", file.path);
	discovery->subject = g_strdup(file.path);
	g_ptr_array_add(discovery->files, g_memdup2(&file, sizeof file));
	read_events(discovery);
	discovery_free(discovery);
	close(fd);
	return 0;
}
