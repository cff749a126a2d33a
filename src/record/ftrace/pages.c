#include "record/ftrace/pages.h"

#include "base/bytes.h"
#include "base/error.h"
#include "dialect/trace_dat.h"
#include "record/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef HAVE_LIBTRACEFS
#include <kbuffer.h>
#endif

#define CHUNK (1 << 20)
#define IS_BIG_ENDIAN (G_BYTE_ORDER == G_BIG_ENDIAN)

struct cpu_pages {
	int source, file;   /* -1 for a CPU that has no buffer */
	int64_t start, end; /* of what the file still holds */
};

struct pages {
	const struct instance *instance;
	const char *folder;
	struct page_shape shape;
	GArray *cpus;
	int pipe[2];
	uint8_t *chunk;
};

static struct cpu_pages *cpu_at(const struct pages *pages, guint cpu)
{
	return &g_array_index(pages->cpus, struct cpu_pages, cpu);
}

/* ttop's own long may be narrower than the kernel's. */
static size_t kernel_long_size(const struct instance *instance)
{
	g_autofree char *header = instance_read_top(instance, "events/header_page");

	return g_regex_match_simple(" commit;.*size:4", header, G_REGEX_RAW, 0) ? sizeof(uint32_t)
										: sizeof(uint64_t);
}

/* Each CPU takes two descriptors, which on a large machine is more than the usual limit. */
static void allow_descriptors(long count)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < (rlim_t)count) {
		limit.rlim_cur = MIN(limit.rlim_max, (rlim_t)count);
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* The CPUs' numbers may have holes, so it goes on to the last that could exist. */
static bool open_cpus(struct pages *pages, GError **error)
{
	long possible = sysconf(_SC_NPROCESSORS_CONF);

	allow_descriptors(2 * possible + FD_SETSIZE / 2);
	for (long number = 0;; number++) {
		g_autofree char *name = g_strdup_printf("per_cpu/cpu%ld/trace_pipe_raw", number);
		struct cpu_pages cpu = { instance_open_file(pages->instance, name), -1 };

		if (cpu.source < 0 && number >= possible)
			return true;
		if (cpu.source >= 0)
			cpu.file = folder_open_temporary(pages->folder, error);
		g_array_append_val(pages->cpus, cpu);
		if (cpu.source >= 0 && cpu.file < 0)
			return false;
	}
}

struct pages *pages_open(const struct instance *instance, const char *folder, GError **error)
{
	struct pages *pages = g_new(struct pages, 1);

	*pages = (struct pages){ instance,
				 folder,
				 { (size_t)getpagesize(), kernel_long_size(instance) },
				 g_array_new(FALSE, FALSE, sizeof(struct cpu_pages)),
				 { -1, -1 },
				 g_malloc(CHUNK) };
	if ((pipe2(pages->pipe, O_CLOEXEC) == 0 || fail_errno(error, "pipe")) &&
	    open_cpus(pages, error)) {
		fcntl(pages->pipe[1], F_SETPIPE_SZ, CHUNK);
		return pages;
	}
	pages_close(pages);
	return NULL;
}

static void close_both(int first, int second)
{
	if (first >= 0)
		close(first);
	if (second >= 0)
		close(second);
}

void pages_close(struct pages *pages)
{
	if (!pages)
		return;
	for (guint i = 0; i < pages->cpus->len; i++)
		close_both(cpu_at(pages, i)->source, cpu_at(pages, i)->file);
	close_both(pages->pipe[0], pages->pipe[1]);
	g_array_unref(pages->cpus);
	g_free(pages->chunk);
	g_free(pages);
}

struct page_shape pages_shape(const struct pages *pages)
{
	return pages->shape;
}

guint pages_cpu_count(const struct pages *pages)
{
	return pages->cpus->len;
}

int64_t pages_size(const struct pages *pages)
{
	int64_t size = 0;

	for (guint i = 0; i < pages->cpus->len; i++)
		size += cpu_at(pages, i)->end - cpu_at(pages, i)->start;
	return size;
}

/* splice(2) moves only full pages, and moves them without a copy in ttop. */
static bool drain_cpu(const struct pages *pages, struct cpu_pages *cpu, int64_t most)
{
	for (ssize_t taken; most > 0 && (taken = splice(cpu->source, NULL, pages->pipe[1], NULL,
							CHUNK, SPLICE_F_NONBLOCK)) > 0;) {
		loff_t end = cpu->end;

		while (end < cpu->end + taken)
			if (splice(pages->pipe[0], NULL, cpu->file, &end,
				   (size_t)(cpu->end + taken - end), 0) <= 0)
				return false;
		cpu->end = end;
		most -= taken;
	}
	return true;
}

bool pages_drain(struct pages *pages, int64_t most, GError **error)
{
	for (guint i = 0; i < pages->cpus->len; i++)
		if (!drain_cpu(pages, cpu_at(pages, i), most))
			return fail_errno(error, pages->folder);
	return true;
}

static int64_t page_time(const uint8_t *page)
{
	return (int64_t)load_number(page, sizeof(uint64_t), IS_BIG_ENDIAN);
}

int64_t pages_first_time(struct pages *pages)
{
	int64_t first = FOREVER;

	for (guint i = 0; i < pages->cpus->len; i++) {
		const struct cpu_pages *cpu = cpu_at(pages, i);

		if (cpu->start < cpu->end &&
		    pread(cpu->file, pages->chunk, sizeof(uint64_t), cpu->start) > 0)
			first = MIN(first, page_time(pages->chunk));
	}
	return first == FOREVER ? NONE : first;
}

/* The page's length with its flags, which all lie in the low half of the long. */
static uint32_t *page_commit(const struct pages *pages, uint8_t *page)
{
	return (void *)(page + sizeof(uint64_t) +
			(IS_BIG_ENDIAN ? pages->shape.long_size - sizeof(uint32_t) : 0));
}

bool pages_flush(struct pages *pages, int64_t until, GError **error)
{
	ssize_t size = (ssize_t)pages->shape.size;

	for (guint i = 0; i < pages->cpus->len; i++)
		for (struct cpu_pages *cpu = cpu_at(pages, i);
		     cpu->source >= 0 && read(cpu->source, pages->chunk, (size_t)size) == size;) {
			errno = ENOSPC;
			if (pwrite(cpu->file, pages->chunk, (size_t)size, cpu->end) != size)
				return fail_errno(error, pages->folder);
			cpu->end += size;
			if (page_time(pages->chunk) > until)
				break;
		}
	return true;
}

static void drop_before(struct cpu_pages *cpu, int64_t offset)
{
	if (offset > cpu->start)
		fallocate(cpu->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, cpu->start,
			  offset - cpu->start);
	cpu->start = offset;
}

void pages_keep_latest(struct pages *pages, int64_t from, int64_t most)
{
	int64_t size = (int64_t)pages->shape.size;

	for (guint i = 0; i < pages->cpus->len; i++) {
		struct cpu_pages *cpu = cpu_at(pages, i);
		int64_t at = MAX(cpu->end - size, cpu->start);

		while (at > cpu->start && cpu->end - at < most &&
		       pread(cpu->file, pages->chunk, 2 * sizeof(uint64_t), at) > 0 &&
		       page_time(pages->chunk) > from &&
		       !(*page_commit(pages, pages->chunk) & PAGE_MISSED_EVENTS))
			at -= size;
		drop_before(cpu, at);
	}
}

/* Shortens a page so that it ends before its first event after `until`. */
static void trim(const struct pages *pages G_GNUC_UNUSED, uint8_t *page G_GNUC_UNUSED,
		 int64_t until G_GNUC_UNUSED)
{
#ifdef HAVE_LIBTRACEFS
	struct kbuffer *events = kbuffer_alloc(
		pages->shape.long_size == sizeof(uint32_t) ? KBUFFER_LSIZE_4 : KBUFFER_LSIZE_8,
		IS_BIG_ENDIAN ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	uint32_t *commit = page_commit(pages, page), kept = 0;
	unsigned long long ts;

	kbuffer_load_subbuffer(events, page);
	for (const void *at = kbuffer_read_event(events, &ts); at && (int64_t)ts <= until;
	     at = kbuffer_next_event(events, &ts))
		kept = (uint32_t)(kbuffer_curr_index(events) + kbuffer_curr_size(events));
	*commit = kept | (*commit & PAGE_MISSED_EVENTS);
	kbuffer_free(events);
#endif
}

/* The end of the last page that begins by `until`. */
static int64_t end_for(struct pages *pages, const struct cpu_pages *cpu, int64_t until)
{
	int64_t end = cpu->end, size = (int64_t)pages->shape.size;

	while (end > cpu->start &&
	       pread(cpu->file, pages->chunk, sizeof(uint64_t), end - size) > 0 &&
	       page_time(pages->chunk) > until)
		end -= size;
	return end;
}

bool pages_copy(struct pages *pages, guint number, int64_t until, FILE *out)
{
	struct cpu_pages *cpu = cpu_at(pages, number);
	int64_t start = cpu->start, end = end_for(pages, cpu, until);

	for (int64_t at = start, len; at < end; at += len) {
		len = MIN(end - at, CHUNK);
		if (pread(cpu->file, pages->chunk, (size_t)len, at) != len)
			return false;
		/* This tells a reader that the CPU's earlier events are gone. */
		if (at == start && start)
			*page_commit(pages, pages->chunk) |= PAGE_MISSED_EVENTS;
		if (until == FOREVER)
			drop_before(cpu, at + len);
		else if (at + len == end)
			trim(pages, pages->chunk + len - pages->shape.size, until);
		if (fwrite(pages->chunk, (size_t)len, 1, out) != 1)
			return false;
	}
	return true;
}

int64_t pages_count_lost(const struct pages *pages)
{
	static const char *const counters[] = { "\noverrun:", "\ncommit overrun:",
						"\ndropped events:" };
	int64_t lost = 0;

	for (guint cpu = 0; cpu < pages->cpus->len; cpu++) {
		g_autofree char *name = g_strdup_printf("per_cpu/cpu%u/stats", cpu);
		g_autofree char *stats = instance_read(pages->instance, name);

		for (size_t i = 0; i < G_N_ELEMENTS(counters); i++) {
			const char *line = strstr(stats, counters[i]);

			lost += line ? g_ascii_strtoll(line + strlen(counters[i]), NULL, 10) : 0;
		}
	}
	return lost;
}
