#include "store/packer.h"

/* Negative levels skip entropy coding: stores are 7% larger, and quicker to write and to scan. */
#define COMPRESSION_LEVEL (-1)

void packer_init(struct packer *packer)
{
	packer->zstd = ZSTD_createCCtx();
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
	/* Varints are full of short matches that cost more time than they save space. */
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_minMatch, 7);
	/* A small table finds nearly as many of the rest, and stays in the nearest cache. */
	ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_hashLog, 10);
}

void packer_clear(struct packer *packer)
{
	ZSTD_freeCCtx(packer->zstd);
	block_encoder_clear(&packer->blocks);
	bytes_clear(&packer->encoded);
	bytes_clear(&packer->packed);
}

static struct chunk_row summarise(const struct task *task)
{
	struct chunk_row row = { .id = task->blob, .series = task->series, .first_ts = INT64_MAX };

	for (size_t at = 0; at < task->data.len; at += series_size(task->series), row.count++) {
		const struct head *head = (const void *)(task->data.data + at);

		row.first_ts = MIN(row.first_ts, head->ts);
		row.last_ts = MAX(row.last_ts, head->ts);
		row.end = MAX(row.end, head->ts + dur_extent(head->dur));
		row.longest = MAX(row.longest, head->dur);
		row.threads |= thread_bit(head->thread);
	}
	return row;
}

void packer_pack(struct packer *packer, struct task *task)
{
	const struct bytes *plain = task->kind == TASK_BLOB ? &task->data : &packer->encoded;

	packer->encoded.len = 0;
	if (task->kind == TASK_EVENTS) {
		block_encode(&packer->blocks, &task->data, &packer->encoded);
	} else if (task->kind == TASK_RECORDS) {
		records_encode(task->series, (const int64_t *)(const void *)task->data.data,
			       task->data.len / series_size(task->series), &packer->encoded);
		task->row = summarise(task);
	} else if (task->kind != TASK_BLOB) {
		return;
	}
	size_t room = ZSTD_compressBound(plain->len);
	size_t len = ZSTD_compress2(packer->zstd, bytes_reserve(&packer->packed, room), room,
				    plain->data, plain->len);

	if (ZSTD_isError(len))
		g_error("zstd: %s", ZSTD_getErrorName(len));
	task->kind = TASK_PACKED;
	task->data.len = 0;
	bytes_append(&task->data, packer->packed.data, len);
}
