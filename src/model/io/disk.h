/* Block requests, from whoever submitted them to their completion. */
#pragma once

#include "model/world.h"

void disk_on_submit(const struct current_event *ev);
void disk_on_insert(const struct current_event *ev);
void disk_on_issue(const struct current_event *ev);
void disk_on_complete(const struct current_event *ev);
void disk_on_dump(const struct current_event *ev);

/* Writes the requests in flight as ones whose completion was not seen. */
void disks_abandon(struct model *model, struct machine *machine, int64_t ts);

void disks_free(struct disks *disks);
