/* Encodes and compresses the data of tasks. Each thread needs a packer of its own. */
#pragma once

#include "event/block.h"
#include "store/task.h"

#include <zstd.h>

struct packer {
	ZSTD_CCtx *zstd;
	struct block_encoder blocks;
	struct bytes encoded, packed;
};

void packer_init(struct packer *packer);
void packer_clear(struct packer *packer);

/* Turns a task that needs compressing into a TASK_PACKED, and leaves any other alone. */
void packer_pack(struct packer *packer, struct task *task);
