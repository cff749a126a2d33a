/*
 * Sockets: their two ends, and what went through them. Packets feed the throughput lanes, and show
 * the local end, which no syscall's event has.
 */
#pragma once

#include "model/tracker.h"

extern struct tracker sockets_tracker;
