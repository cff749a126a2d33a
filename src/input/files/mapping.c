#include "input/files/mapping.h"

#include "base/error.h"

#include <sys/mman.h>

#define KEPT_BYTES (4 << 20)

bool mapped_file_open(struct mapped_file *mapped, const char *path, GError **error)
{
	*mapped = (struct mapped_file){ g_mapped_file_new(path, FALSE, NULL) };
	if (!mapped->file)
		return fail_errno(error, path);
	mapped->size = g_mapped_file_get_length(mapped->file);
	mapped->data = mapped->kept =
		(const uint8_t *)(mapped->size ? g_mapped_file_get_contents(mapped->file) : "");
	return true;
}

void mapped_file_close(struct mapped_file *mapped)
{
	g_clear_pointer(&mapped->file, g_mapped_file_unref);
}

struct scanner mapped_file_from(const struct mapped_file *mapped, uint64_t offset)
{
	struct scanner in = scanner_over(mapped->data, mapped->size);

	if (!scan_bytes(&in, offset))
		in.at = in.end;
	return in;
}

void mapped_file_advance(struct mapped_file *mapped, const uint8_t *at)
{
	if (at >= mapped->kept && at - mapped->kept < KEPT_BYTES)
		return;
	madvise((void *)mapped->data, mapped->size, MADV_DONTNEED);
	mapped->kept = at;
}
