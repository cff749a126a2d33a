/* Encodes and compresses the data of tasks. Each thread needs a packer of its own. */
#pragma once

#include "event/block.h"
#include "store/task.h"

#include <zstd.h>

struct packer {
	ZSTD_CCtx *zstd[PART_KINDS];
	struct parts encoded;
	struct bytes packed;
};

void packer_init(struct packer *packer);
void packer_clear(struct packer *packer);

static inline bool packer_wants(const struct task *task)
{
	return task->kind == TASK_BLOB || task->kind == TASK_EVENTS || task->kind == TASK_RECORDS;
}

/* Turns a task that it wants into a TASK_PACKED, and leaves any other alone. */
void packer_pack(struct packer *packer, struct task *task);
