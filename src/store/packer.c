/* For ZSTD_c_literalCompressionMode. A library without it only makes larger stores. */
#define ZSTD_STATIC_LINKING_ONLY
#include "store/packer.h"
#include "store/record_codec.h"

/* At this level, zstd hardly looks for repeats. */
#define NO_SEARCH (-1000)

static const struct method {
	int level, hash_bits;
	bool codes_entropy;
} methods[PART_KINDS] = {
	/* A small table finds nearly as many repeats, and stays in the nearest cache. */
	[PART_TEXT] = { -1, 11, true },
	[PART_SYMBOLS] = { NO_SEARCH, ZSTD_HASHLOG_MIN, true },
	[PART_RANDOM] = { NO_SEARCH, ZSTD_HASHLOG_MIN, false },
};

void packer_init(struct packer *packer)
{
	for (size_t kind = 0; kind < PART_KINDS; kind++) {
		ZSTD_CCtx *zstd = packer->zstd[kind] = ZSTD_createCCtx();

		ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, methods[kind].level);
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_hashLog, methods[kind].hash_bits);
		/* Shorter repeats cost more time than they save space. */
		ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, 7);
		if (methods[kind].codes_entropy)
			ZSTD_CCtx_setParameter(zstd, ZSTD_c_literalCompressionMode, 1);
	}
}

void packer_clear(struct packer *packer)
{
	for (size_t kind = 0; kind < PART_KINDS; kind++)
		ZSTD_freeCCtx(packer->zstd[kind]);
	bytes_clear(&packer->encoded.data);
	bytes_clear(&packer->packed);
}

static void note_records(void *data, const int64_t *records, size_t count)
{
	struct task *task = data;
	struct chunk_row row = task->row;

	for (size_t i = 0, width = series_width(task->series); i < count; i++) {
		const struct head *head = (const void *)(records + i * width);

		row.first_ts = MIN(row.first_ts, head->ts);
		row.last_ts = MAX(row.last_ts, head->ts);
		row.end = MAX(row.end, head->ts + dur_extent(head->dur));
		row.longest = MAX(row.longest, head->dur);
		row.threads |= thread_bit(head->thread);
	}
	task->row = row;
	if (task->summariser)
		summariser_add(task->summariser, records, count, &row);
}

static void encode_records(struct packer *packer, struct task *task)
{
	size_t count = task->data.len / series_size(task->series);

	task->row = (struct chunk_row){ task->blob, task->series, (int64_t)count,
					.first_ts = INT64_MAX, .stretch = task->row.stretch };
	records_encode(task->series, (const void *)task->data.data, count, &packer->encoded,
		       (struct record_visitor){ note_records, task });
}

/* Appends one frame. */
static void compress(struct packer *packer, enum part_kind kind, size_t from, size_t to)
{
	size_t room = ZSTD_compressBound(to - from);
	size_t len = ZSTD_compress2(packer->zstd[kind], bytes_reserve(&packer->packed, room), room,
				    packer->encoded.data.data + from, to - from);

	if (ZSTD_isError(len))
		g_error("zstd: %s", ZSTD_getErrorName(len));
	packer->packed.len += len;
}

static void compress_parts(struct packer *packer)
{
	const struct parts *parts = &packer->encoded;
	size_t from = 0;

	packer->packed.len = 0;
	for (size_t i = 0; i < parts->count; from = parts->ends[i++].offset)
		compress(packer, parts->ends[i].kind, from, parts->ends[i].offset);
	if (!from || from < parts->data.len)
		compress(packer, PART_TEXT, from, parts->data.len);
}

void packer_pack(struct packer *packer, struct task *task)
{
	parts_empty(&packer->encoded);
	if (task->kind == TASK_EVENTS) {
		block_encode(&task->data, &packer->encoded);
	} else if (task->kind == TASK_RECORDS) {
		encode_records(packer, task);
	} else if (task->kind == TASK_BLOB) {
		bytes_append(&packer->encoded.data, task->data.data, task->data.len);
	} else {
		return;
	}
	compress_parts(packer);
	task->kind = TASK_PACKED;
	task->data.len = 0;
	bytes_append(&task->data, packer->packed.data, packer->packed.len);
}
