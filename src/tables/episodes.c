/*
 * The series that findings and other answers are made from. They are not among the users' tables.
 */
#include "tables/list.h"

static const struct column columns[] = { { 0 } };

const struct table table_episodes = {
	"episodes",  "Stretches that may be worth a finding",
	columns,     ROW_WIDTH(episode_record),
	open_series, .series = SERIES_EPISODES,
};

const struct table table_clues = {
	"clues",     "What the causes' trackers wrote",
	columns,     ROW_WIDTH(clue_record),
	open_series, .series = SERIES_CLUES,
};

const struct table table_stalls = {
	"stalls",    "Sums of labelled intervals", columns, ROW_WIDTH(stall_record),
	open_series, .series = SERIES_STALLS,
};

const struct table table_delegations = {
	"delegations", "Sums of waits that other processes ended",
	columns,       ROW_WIDTH(delegation_record),
	open_series,   .series = SERIES_DELEGATIONS,
};
