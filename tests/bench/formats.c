#include "tests/bench/formats.h"

#include "base/bytes.h"

/* One CPU passes from thread to thread, at even steps. */
#define THREADS 50
#define FIRST_TID 100
#define STEP (10 * MICROSECOND)
#define START (100 * SECOND)
#define PAGE 4096

#define TIME "%" PRId64 ".%06" PRId64
#define TIME_OF(i) ts_of(i) / SECOND, ts_of(i) % SECOND / MICROSECOND

static int64_t ts_of(int64_t index)
{
	return START + index * STEP;
}

static int tid_of(int64_t index)
{
	return FIRST_TID + (int)(index % THREADS);
}

static void put_switch(FILE *out, int64_t i)
{
	fprintf(out,
		"sched_switch: prev_comm=worker prev_pid=%d prev_prio=120 prev_state=S ==> "
		"next_comm=worker next_pid=%d next_prio=120\n",
		tid_of(i), tid_of(i + 1));
}

static void write_ftrace(FILE *out, int64_t events)
{
	fputs("# tracer: nop\n", out);
	for (int64_t i = 0; i < events; i++) {
		fprintf(out, "          worker-%d     [000] d..2. " TIME ": ", tid_of(i),
			TIME_OF(i));
		put_switch(out, i);
	}
}

static void write_perf_script(FILE *out, int64_t events)
{
	for (int64_t i = 0; i < events; i++) {
		fprintf(out, "          worker   %d [000] " TIME ": sched:", tid_of(i), TIME_OF(i));
		put_switch(out, i);
	}
}

/* Each line is an entry and an exit. */
static void write_strace(FILE *out, int64_t events)
{
	for (int64_t i = 0; i < events / 2; i++)
		fprintf(out, "%d 1700000" TIME " read(3, \"abc\", 4096) = 3 <0.000005>\n",
			tid_of(i), TIME_OF(i));
}

static void write_dmesg(FILE *out, int64_t events)
{
	for (int64_t i = 0; i < events; i++)
		fprintf(out, "[  " TIME "] eth0: packet %" PRId64 " was late\n", TIME_OF(i), i);
}

static void write_chrome(FILE *out, int64_t events)
{
	for (int64_t i = 0; i < events; i++)
		fprintf(out,
			"%c{\"ph\":\"X\",\"name\":\"work\",\"pid\":100,\"tid\":%d,\"ts\":%" PRId64
			",\"dur\":5}\n",
			i ? ',' : '[', tid_of(i), ts_of(i) / MICROSECOND);
	fputs("]\n", out);
}

static void flush(FILE *out, struct bytes *bytes)
{
	fwrite(bytes->data, 1, bytes->len, out);
	bytes->len = 0;
}

static void put_zeros(struct bytes *bytes, size_t count)
{
	while (count--)
		bytes_little(bytes, 0, 1);
}

/* Each pair is a value and its size. */
#define PUT(bytes, ...) put_all(bytes, (const uint64_t[]){ __VA_ARGS__, 0, 0 })

static void put_all(struct bytes *bytes, const uint64_t *pairs)
{
	for (; pairs[1]; pairs += 2)
		bytes_little(bytes, pairs[0], pairs[1]);
}

/* A pipe of cpu-clock samples, each with an address, a thread, a time, a CPU and a period. */
static void write_perf_data(FILE *out, int64_t events)
{
	enum {
		SAMPLE = 9,
		ATTR = 64,
		ATTR_SIZE = 64,
		FIELDS = 0x187,
		SOFTWARE = 1,
		KERNEL = 1
	};
	struct bytes bytes = { 0 };

	bytes_append(&bytes, "PERFILE2", 8);
	PUT(&bytes, 16, 8, ATTR, 4, 0, 2, 8 + ATTR_SIZE + 8, 2, SOFTWARE, 4, ATTR_SIZE, 4, 0, 8,
	    STEP, 8, FIELDS, 8);
	put_zeros(&bytes, ATTR_SIZE - 32 + 8);
	for (int64_t i = 0; i < events; i++) {
		PUT(&bytes, SAMPLE, 4, KERNEL, 2, 48, 2,
		    UINT64_C(0xffffffff81000000) + (uint64_t)i % 997 * 16, 8, FIRST_TID, 4,
		    (uint64_t)tid_of(i), 4, (uint64_t)ts_of(i), 8, 0, 8, STEP, 8);
		flush(out, &bytes);
	}
	bytes_clear(&bytes);
}

static void put_section(struct bytes *bytes, const char *name, const char *text)
{
	bytes_append(bytes, name, strlen(name) + (*name != '\0'));
	bytes_little(bytes, strlen(text), 8);
	bytes_append(bytes, text, strlen(text));
}

#define FIELD(declaration, offset, size)                                                           \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:1;\n"

static void put_dat_header(struct bytes *bytes, uint64_t pages)
{
	bytes_append(bytes, "\x17\x08\x44tracing6\0\0\x08", 14);
	bytes_little(bytes, PAGE, 4);
	put_section(bytes, "header_page",
		    FIELD(" u64 timestamp", 0, 8) FIELD(" local_t commit", 8, 8)
			    FIELD(" int overwrite", 8, 1) FIELD(" char data", 16, 4080));
	put_section(bytes, "header_event", "");
	PUT(bytes, 0, 4, 1, 4);
	bytes_append(bytes, "sched", sizeof "sched");
	bytes_little(bytes, 1, 4);
	put_section(
		bytes, "",
		"name: sched_switch\nID: 1\nformat:\n" FIELD(
			"unsigned short common_type", 0,
			2) FIELD("unsigned char common_flags", 2,
				 1) FIELD("unsigned char common_preempt_count", 3, 1)
			FIELD("int common_pid", 4, 4) "\n" FIELD("char prev_comm[16]", 8, 16) FIELD(
				"pid_t prev_pid", 24, 4) FIELD("int prev_prio", 28, 4)
				FIELD("long prev_state", 32, 8) FIELD("char next_comm[16]", 40, 16)
					FIELD("pid_t next_pid", 56, 4)
						FIELD("int next_prio", 60,
						      4) "\nprint fmt: \"%d\", REC->prev_pid\n");
	PUT(bytes, 0, 4, 0, 4, 0, 8, 1, 4);
	bytes_append(bytes, "flyrecord", sizeof "flyrecord");
	PUT(bytes, PAGE, 8, pages * PAGE, 8);
	put_zeros(bytes, PAGE - bytes->len);
}

static void write_trace_dat(FILE *out, int64_t events)
{
	enum {
		PAYLOAD = 64,
		PER_PAGE = (PAGE - 16) / (4 + PAYLOAD)
	};
	static const char name[16] = "worker";
	struct bytes bytes = { 0 };

	put_dat_header(&bytes, (uint64_t)(events + PER_PAGE - 1) / PER_PAGE);
	for (int64_t first = 0; first < events; first += PER_PAGE) {
		int64_t count = MIN(PER_PAGE, events - first);

		flush(out, &bytes);
		PUT(&bytes, (uint64_t)ts_of(first), 8, (uint64_t)count * (4 + PAYLOAD), 8);
		for (int64_t i = first; i < first + count; i++) {
			PUT(&bytes, (i > first ? STEP << 5 : 0) | PAYLOAD / 4, 4, 1, 4,
			    (uint64_t)tid_of(i), 4);
			bytes_append(&bytes, name, sizeof name);
			PUT(&bytes, (uint64_t)tid_of(i), 4, 120, 4, 1, 8);
			bytes_append(&bytes, name, sizeof name);
			PUT(&bytes, (uint64_t)tid_of(i + 1), 4, 120, 4);
		}
		put_zeros(&bytes, PAGE - bytes.len);
	}
	flush(out, &bytes);
	bytes_clear(&bytes);
}

static void put_leb128(struct bytes *bytes, uint64_t value)
{
	for (; value >> 7; value >>= 7)
		bytes_little(bytes, value | 0x80, 1);
	bytes_little(bytes, value, 1);
}

/* Moves `body` into a protobuf field of `parent`. */
static void put_message(struct bytes *parent, unsigned number, struct bytes *body)
{
	put_leb128(parent, number << 3 | 2);
	put_leb128(parent, body->len);
	bytes_append(parent, body->data, body->len);
	body->len = 0;
}

/* Bundles of switches in the compact form, which has a packed list for each field. */
static void write_perfetto(FILE *out, int64_t events)
{
	enum {
		PER_BUNDLE = 500,
		NAMES = 5,
		LISTS = 6,
		PACKET = 1,
		BUNDLE = 1,
		COMPACT = 4
	};
	struct bytes list = { 0 }, compact = { 0 }, outer = { 0 };

	for (int64_t first = 0; first < events; first += PER_BUNDLE) {
		for (unsigned field = 1; field <= LISTS; field++) {
			for (int64_t i = first;
			     field != NAMES && i < MIN(first + PER_BUNDLE, events); i++) {
				const int64_t values[] = {
					i > first ? STEP : ts_of(i), 1, tid_of(i + 1), 120, 0, 0
				};

				put_leb128(&list, (uint64_t)values[field - 1]);
			}
			bytes_append(&list, "worker", field == NAMES ? strlen("worker") : 0);
			put_message(&compact, field, &list);
		}
		put_message(&outer, COMPACT, &compact);
		put_message(&compact, BUNDLE, &outer);
		put_message(&outer, PACKET, &compact);
		flush(out, &outer);
	}
	bytes_clear(&list);
	bytes_clear(&compact);
	bytes_clear(&outer);
}

const struct generator generators[] = {
	{ "ftrace", write_ftrace },
	{ "trace.dat", write_trace_dat },
	{ "perf.data", write_perf_data },
	{ "perf-script", write_perf_script },
	{ "perfetto", write_perfetto },
	{ "chrome", write_chrome },
	{ "strace", write_strace },
	{ "dmesg", write_dmesg },
	{ NULL },
};
