/* Fuzzes a metadata file, TSDL or CTF 2, as far as the classes that a store would hold. */
#include "input/ctf/plan.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static GString *read_as_file(const uint8_t *data, size_t len, GError **error)
{
	int fd = memfd_create("metadata", MFD_CLOEXEC);
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
	bool cut;

	if (write(fd, data, len) != (ssize_t)len)
		g_error("cannot write %s", path);
	GString *text = metadata_read(path, &cut, error);

	close(fd);
	return text;
}

/* A class that a store cannot read back would make the whole store look damaged. */
static void check_class(const struct plan *plan, const struct event_plan *event)
{
	struct event_class *class = plan_class(plan, event);
	struct bytes encoded = { 0 };

	if (!class)
		return;
	event_class_encode(class, &encoded);
	struct event_class *decoded = event_class_decode(encoded.data, encoded.len);

	g_assert_nonnull(decoded);
	event_class_free(decoded);
	event_class_free(class);
	bytes_clear(&encoded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GString) text = read_as_file(data, len, &error);
	struct metadata *metadata = text ? metadata_parse(text, &error) : NULL;
	struct plan *plan = metadata ? plan_compile(metadata, &error) : NULL;

	g_assert(!plan != !error);
	for (guint i = 0; plan && i < plan->streams->len; i++) {
		const struct stream_plan *stream = plan->streams->pdata[i];

		for (guint id = 0; id < stream->events->len; id++)
			if (stream->events->pdata[id])
				check_class(plan, stream->events->pdata[id]);
	}
	plan_free(plan);
	return 0;
}
