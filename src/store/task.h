/* What the writer hands to its second thread. */
#pragma once

#include "store/records.h"
#include "store/rows.h"

enum task_kind {
	TASK_BATCH,   /* `data` is a run of entries: see enum entry_kind */
	TASK_BLOB,    /* `data` is to be compressed */
	TASK_EVENTS,  /* `data` is what block_stage() has gathered */
	TASK_RECORDS, /* `data` is an array of records */
	TASK_PACKED,  /* `data` is ready to be stored as a blob */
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
	struct chunk_row row; /* of records, once they are packed */
};
