/* What syscalls change in files and in tables of descriptors. That is done at the call's exit. */
#pragma once

#include "model/tracker.h"

/* It comes after every tracker that reads files_in_use() at an exit. */
extern struct tracker file_changes_tracker;
