/*
 * A state says that a thread waited, and a cause says why. Each cause is one file in src/causes,
 * which fills in the descriptor below. "Adding a cause" in ttop-hacking(7) walks through one.
 */
#pragma once

#include "store/records.h"

struct finding;
struct search;
struct store;
struct tracker;

/* The kinds of time that a clue may claim, as bits. */
enum covers {
	COVERS_RUNNING = 1 << 0,
	COVERS_INTERRUPTED = 1 << 1,
	COVERS_READY = 1 << 2,
	COVERS_WAITING = 1 << 3,
	COVERS_LATE_TIMER = 1 << 4, /* only the part of a wait after its timer was due */
};

/* What the instances of a cause on one machine must share to be one finding. */
enum root {
	ROOT_CULPRIT, /* the culprit's process */
	ROOT_OBJECT,
	ROOT_OBJECT_IN_PROCESS, /* for an address; without one, the culprit's process */
	ROOT_VICTIM,
	ROOT_SERVICE,            /* the victim's cgroup, or else the name of its process */
	ROOT_PROGRAM_AND_OBJECT, /* the name of the victim's process, and the object */
	ROOT_MACHINE,
	ROOT_NONE, /* only `find` makes its findings */
};

/* What the time that a cause claims was spent waiting for. */
enum resource {
	RESOURCE_NONE,
	RESOURCE_CPU,
	RESOURCE_MEMORY,
	RESOURCE_DISK,
	RESOURCE_NETWORK,
	RESOURCE_LOCK,
	RESOURCES,
};

enum cause_trait {
	/*
	 * Its culprit suffers from it too, and is then no victim. Alone, the culprit gets a note.
	 */
	TRAIT_SELF_INFLICTED = 1 << 0,
	/* It passes on whatever holds its culprit up, which is then the root. */
	TRAIT_PASSES_ON = 1 << 1,
	/*
	 * Healthy machines have some of it, so it weighs less, and a symptom says more than a note.
	 */
	TRAIT_EVERYDAY = 1 << 2,
	/* On a path, the words for the state say more than the clause. */
	TRAIT_STATE_WORDS = 1 << 3,
	/* A healthy server has none of it, so a little is a problem if that is much of its work. */
	TRAIT_RARE = 1 << 4,
	/* A client suffers it from a server. Whatever holds that server up is the root. */
	TRAIT_DOWNSTREAM = 1 << 5,
	/* It is what a thread chose to do, and is only harm because another waited. */
	TRAIT_OWN_DOING = 1 << 6,
};

struct cause {
	/*
	 * The events without which it cannot be checked, as "system:name" with spaces between. A
	 * "|" separates alternatives, and "stacks" stands for kernel stacks at switches.
	 */
	const char *needs;
	/* The profile that records its events, if they are too costly for the default one. */
	const char *profile;

	/* In the indexer: puts labels on intervals, or writes clues. May be NULL. */
	struct tracker *tracker;
	/* Once for a whole store: appends struct clue_record. It sees no other search's clues. */
	void (*search)(struct store *store, uint8_t cause, GArray *clues);
	unsigned covers;

	int64_t threshold; /* the least lost time that is a finding, unless the user sets another */
	int64_t floor;     /* the shortest instance that is stored; a lower threshold lowers it */
	const char *former_key; /* an older name for it in [thresholds], or NULL */

	enum root root;
	enum resource resource;
	unsigned traits;
	/* It is a problem if it takes this many percent of some second. 0 stands for 15. */
	int share;
	/* If given, may change a finding that has reached the threshold. False drops it. */
	bool (*judge)(const struct search *search, struct finding *finding);
	/* If given, adds to the findings that come of summing its labels and clues by `root`. */
	void (*find)(struct search *search, uint8_t cause);

	/* These are templates: see report/template.h. */
	const char *clause;        /* follows the victim's name: "was stopped[ by {culprit}]" */
	const char *summary;       /* a finding's sentence */
	const char *const *proofs; /* for one instance, by its `proof`; ends with NULL */
	const char *advice;

	/* What a trace without `needs` cannot show, if `ttop info` does not say so already. */
	const char *subject;
	const char *manual;
};

/*
 * The registry, which src/causes/registry.c defines. A cause's id is its place in `causes`, from 1,
 * and its name is `cause_names[id - 1]`. Of two that claim one moment, the lower id wins.
 */
extern const struct cause *const causes[];
extern const char *const cause_names[];
extern const uint8_t cause_count;

/* NULL for 0, and for an id that only a damaged store would have. */
static inline const struct cause *cause_by_id(int64_t id)
{
	return id >= 1 && id <= cause_count ? causes[id] : NULL;
}

/* 0 if there is none. */
static inline uint8_t cause_named(const char *name)
{
	for (uint8_t id = 1; id <= cause_count; id++)
		if (g_str_equal(cause_names[id - 1], name))
			return id;
	return 0;
}

static inline bool cause_has(int64_t id, enum cause_trait trait)
{
	return cause_by_id(id) && causes[id]->traits & trait;
}
