/* What the writer hands to its second thread. */
#pragma once

#include "store/summariser.h"

enum task_kind {
	TASK_BATCH,   /* `data` is a run of entries: see enum entry_kind */
	TASK_BLOB,    /* `data` is to be compressed */
	TASK_EVENTS,  /* `data` is what block_take() gave */
	TASK_RECORDS, /* `data` is an array of records */
	TASK_PACKED,  /* `data` is ready to be stored as a blob */
	TASK_SUMMARY, /* `summariser` has had all its chunks; there is a blob for each kind from
			 `blob` on */
	TASK_COMMIT,
	TASK_FINISH,
};

/* In a batch, each entry is one of these bytes or a row_kind, then what the comment says. */
enum entry_kind {
	ENTRY_STRING = ROW_KINDS, /* id, counted(text) */
	ENTRY_LANE,               /* lane, start, counted(chunk) */
};

struct task {
	enum task_kind kind;
	enum series series;
	int64_t blob;
	struct bytes data;
	struct summariser *summariser; /* for records, if they are summed up */
	struct chunk_row row; /* of records: `stretch`, and the rest once they are packed */
};
