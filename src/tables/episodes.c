/* Not one of the users' tables: findings and priorities read it. */
#include "tables/list.h"

static const struct column columns[] = { { 0 } };

const struct table table_episodes = {
	"episodes",  "Stretches that may be worth a finding",
	columns,     ROW_WIDTH(episode_record),
	open_series, .series = SERIES_EPISODES,
};
