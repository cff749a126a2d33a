#include "tables/list.h"

#define AT(member) SLOT(message_record, member)

static const struct column columns[] = {
	{ "ts", CELL_INT, UNIT_TIME, SLOT_TS, RANK_ESSENTIAL, "When it was logged",
	  .title = "time" },
	{ "source", CELL_STRING, UNIT_TEXT, AT(source), RANK_USEFUL,
	  "Its log, or printk for a trace's own" },
	{ "level", CELL_STRING, UNIT_TEXT, AT(level), RANK_USEFUL,
	  "Such as err, if its source has it" },
	{ "text", CELL_STRING, UNIT_TEXT, AT(text), RANK_ESSENTIAL, "The message" },
	THREAD_COLUMNS,
	HOST_COLUMN(AT(host), get_host),
	{ 0 },
};

const struct table table_messages = {
	"messages",
	"Each logged message",
	columns,
	ROW_WIDTH(message_record),
	open_series,
	.needs = RECORDED_MESSAGES,
	.series = SERIES_MESSAGES,
};
