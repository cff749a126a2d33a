/* Requests over a pair of pipes: a thread writes to one, and its reader answers on the other. */
#pragma once

#include "model/cpus.h"

/* It comes after sockets_tracker, and before file_changes_tracker. */
extern struct tracker pipe_requests_tracker;
