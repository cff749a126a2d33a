/* Gives the entries of logs their years, zones, hosts and clocks, and makes them events. */
#pragma once

#include "input/files/gathering.h"

/* Fills in `logs`, and the zone for times that state none. */
void logs_read(struct gathering *g, const GPtrArray *files);

/* Once the landmarks and recordings are there. */
void logs_settle(struct gathering *g);

/* Once the recordings have been submitted. */
void logs_submit(struct gathering *g);
