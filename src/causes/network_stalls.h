/* What the causes in TCP share. */
#pragma once

#include "model/net/connections.h"

/*
 * A clue for the stall, with its head and its object set. It claims the client's waiting if that is
 * on this machine. A server goes on with other work, so there it only counts as an instance. Its
 * cause is 0 if no thread is known to use the connection.
 */
static inline struct clue_record clue_of_stall(const struct network_stall *stall, uint8_t cause)
{
	const struct connection_end *victim = stall_victim(stall);

	if (!victim)
		return (struct clue_record){ 0 };
	return (struct clue_record){ { stall->from, stall->to - stall->from, victim->thread, 0 },
				     .cause = cause,
				     .scope = victim->side == SIDE_SERVER ? SCOPE_NONE
									  : SCOPE_THREAD,
				     .cpu = NO_CPU,
				     .object = victim->service };
}
