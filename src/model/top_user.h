/*
 * Who has lately used most of something, such as memory. Amounts halve about every second, so
 * this needs no list of users and no timer.
 */
#pragma once

#include "base/base.h"

#define HALF_LIFE_BITS 30

/* All zeros is nothing. */
struct recent_amount {
	int64_t amount, ts;
};

struct top_user {
	struct recent_amount all, top;
	uint32_t thread;
};

static inline int64_t recent_amount_at(struct recent_amount recent, int64_t ts)
{
	return recent.amount >>
	       CLAMP((ts >> HALF_LIFE_BITS) - (recent.ts >> HALF_LIFE_BITS), 0, 62);
}

/* Returns by how much it changed, since it never falls below 0. */
static inline int64_t recent_amount_add(struct recent_amount *recent, int64_t change, int64_t ts)
{
	int64_t before = recent_amount_at(*recent, ts);

	*recent = (struct recent_amount){ CLAMP(before + change, 0, FOREVER / 2), ts };
	return recent->amount - before;
}

/* `own` is the thread's amount, or its process's. */
static inline void top_user_add(struct top_user *users, struct recent_amount *own, uint32_t thread,
				int64_t change, int64_t ts)
{
	recent_amount_add(&users->all, recent_amount_add(own, change, ts), ts);
	if (thread == users->thread || own->amount > recent_amount_at(users->top, ts)) {
		users->top = *own;
		users->thread = thread;
	}
}

/* The thread with at least `least` and half of the whole, or 0. */
static inline uint32_t top_user_at(const struct top_user *users, int64_t least, int64_t ts)
{
	int64_t top = recent_amount_at(users->top, ts);

	return top >= least && top >= recent_amount_at(users->all, ts) / 2 ? users->thread : 0;
}
