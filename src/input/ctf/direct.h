/* The direct reader: one stream of CTF packets, decoded by their plans. */
#pragma once

#include "input/ctf/packets.h"
#include "input/stream.h"

/*
 * Takes `packets`, which are in time order without repeats, and may be none. The caller sets the
 * stream's channel, CPU and clock, and adds it to an intake.
 */
struct stream *direct_stream_new(GArray *packets);
