/* The harm that one root does: who lost how much, and who is to blame. */
#pragma once

#include "analysis/lost_time.h"

struct harm;

struct harm *harm_new(const struct catalog *catalog, uint8_t cause);
void harm_free(void *data);
void harm_add(struct harm *harm, const struct lost_time *lost);

/* At least one loss has been added. It is led by the thread that lost most. */
struct finding harm_finding(const struct harm *harm);
