/* A finding, as data. src/report puts it into words. */
#pragma once

#include "analysis/path_summary.h"

#define PROOF_ROWS 4

/* The symptom. A finding with none of these has the kind FINDING_KINDS + its cause's id - 1. */
enum finding_kind {
	FINDING_LATE_WAKEUP,
	FINDING_RT_STARVED,
	FINDING_PRIORITY_INVERSION,
	FINDING_MISSED_PERIOD,
	FINDING_READY_WHILE_IDLE,
	FINDING_LONG_DISK_SLEEP,
	FINDING_SLOW_CONNECT,
	FINDING_SLOW_SPAN,
	FINDING_SLOW_REQUEST, /* up to here, a finding's cause is that of its path */
	FINDING_LOCK_CONVOY,
	FINDING_SLOW_DISK,
	FINDING_FIXED_SLEEP,
	FINDING_SERIAL_SPAWNS,
	FINDING_THREAD_CHURN,
	FINDING_BUSY_POLLING,
	FINDING_LOST_EVENTS,
	FINDING_VCPU_PREEMPTED,
	FINDING_HUNG_TASK,
	FINDING_SOFT_LOCKUP,
	FINDING_RCU_STALL,
	FINDING_KERNEL_OOPS,
	FINDING_IO_ERROR,
	FINDING_TIMER_LATENCY,
	FINDING_OS_NOISE,
	FINDING_HARDWARE_LATENCY,
	FINDING_KINDS,
};

#define FINDING_KIND_NAMES                                                                         \
	"late_wakeup", "rt_starved", "priority_inversion", "missed_period", "ready_while_idle",    \
		"long_disk_sleep", "slow_connect", "slow_span", "slow_request", "lock_convoy",     \
		"slow_disk", "fixed_sleep", "serial_spawns", "thread_churn", "busy_polling",       \
		"lost_events", "vcpu_preempted", "hung_task", "soft_lockup", "rcu_stall",          \
		"kernel_oops", "io_error", "timer_latency", "os_noise", "hardware_latency"

enum severity {
	SEVERITY_PROBLEM, /* someone would want to be woken for it */
	SEVERITY_NOTE,    /* it could be faster */
};

/* Each ends with NULL. src/causes/registry.c defines the first, which has the causes' names too. */
extern const char *const finding_kind_names[], *const severity_names[];

/* One time that it happened. */
struct instance {
	struct head head; /* its thread is the victim */
	int64_t cause, evidence;
	int64_t proof; /* which of the cause's proofs applies; without a cause, as its kind says */
	int64_t culprit, peer, object, cpu, call, prio, frames;
	int64_t figures[CLUE_FIGURES];
};

struct finding {
	struct instance worst; /* the id of its head is the finding's rank, from 1 */
	int64_t kind, severity, score;
	int64_t count, total;  /* of its instances; if `peak` is set, of its worst victim's alone */
	int64_t amount;        /* the sum of their first figures */
	int64_t from, to;      /* when it began, and the end of the last */
	int64_t victims;       /* how many threads */
	int64_t other_victims; /* those of the findings that it took the place of, if `victims`
				  lacks them */
	int64_t symptom; /* one more than the kind of a symptom that it took the place of, or 0 */

	struct instance
		request; /* the worst slow request that it explains; its thread is 0 if none */

	/* Only a finding that sums a cause's lost time has these. */
	int64_t count_of_all, total_of_all;
	int64_t peak, usual; /* the loss in one second: at worst, and before it began or NONE */

	struct part part; /* what most of the worst one's path was; all zeros if not known */
	struct instance proofs[PROOF_ROWS]; /* the worst few, until one whose id is 0 */
};

/* The `proof` of a finding of FINDING_LOST_EVENTS is an enum gap_kind. For spawns it is these. */
enum spawn_traits {
	SPAWNS_PROCESSES = 1 << 0,
	SPAWNS_ONE_NAME = 1 << 1,
};

/* The figures of a FINDING_SLOW_REQUEST. */
enum {
	REQUEST_TYPICAL,
	REQUEST_SIDE,
	REQUEST_OUTCOME
};

/* Orders problems before notes, and then by score. */
static inline int compare_findings(const void *a, const void *b)
{
	const struct finding *left = a, *right = b;

	return left->severity != right->severity ? compare_ints(left->severity, right->severity)
						 : compare_ints(right->score, left->score);
}

/* The kind that users see. A script that asks for a symptom still finds its row. */
static inline int64_t finding_kind(const struct finding *finding)
{
	return finding->symptom ? finding->symptom - 1 : finding->kind;
}
