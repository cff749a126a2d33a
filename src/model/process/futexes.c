#include "model/process/futexes.h"

/* New futexes push out old ones. */
#define REMEMBERED 4096
#define USERS 4
#define LEAST_TURNS 3
#define MOST_COUNTED 64

enum {
	OP_WAIT = 0,
	OP_WAIT_BITSET = 9,
	OP_COMMAND = 0x7f,
	OP_PRIVATE = 0x80
};

struct futex {
	uint64_t key, waiters, wakers; /* the last two have thread_bit() of each */
	int32_t users[USERS];          /* the tids of the last few, latest first */
	uint32_t value;                /* of the last wait */
	uint8_t turns, strangers; /* wakes by a thread that has waited on it, and by any other */
	uint8_t counts_up;        /* how many waits in a row were for a greater value */
};

struct futex_call {
	uint64_t key;
	bool is_mutex_wait;
};

enum {
	ADDRESS,
	OPERATION,
	VALUE,
	TIMEOUT
};

static const struct field_spec fields[] = { [ADDRESS] = { "uaddr" },
					    [OPERATION] = { "op" },
					    [VALUE] = { "val" },
					    [TIMEOUT] = { "?utime" },
					    { 0 } };

static struct futex *slot_for(const struct machine *machine, uint64_t key)
{
	struct futex *futexes = machine_state(machine, &futexes_tracker);

	return &futexes[key % REMEMBERED];
}

static struct futex_call *call_of(const struct thread *thread)
{
	return thread_state(thread, &futexes_tracker);
}

/*
 * A barrier or a condition variable counts its rounds in the futex, where a lock has a few states.
 */
static void note_wait(struct futex *futex, uint64_t bit, uint32_t value)
{
	if (value != futex->value && futex->waiters)
		futex->counts_up =
			value > futex->value ? MIN(futex->counts_up + 1, MOST_COUNTED) : 0;
	futex->value = value;
	futex->waiters |= bit;
}

static void note_wake(struct futex *futex, uint64_t bit)
{
	if (futex->waiters & bit)
		futex->turns++;
	else
		futex->strangers++;
	futex->wakers |= bit;
	if (futex->turns + futex->strangers >= MOST_COUNTED) {
		futex->turns /= 2;
		futex->strangers /= 2;
	}
}

static void note_user(struct futex *futex, int32_t tid)
{
	size_t at = 0;

	while (at < USERS - 1 && futex->users[at] != tid)
		at++;
	for (; at; at--)
		futex->users[at] = futex->users[at - 1];
	futex->users[0] = tid;
}

static void on_futex(const struct current_event *ev)
{
	const struct thread *thread = ev->thread;

	if (!is_task(thread))
		return;

	int64_t operation = get_int(ev, OPERATION, 0), command = operation & OP_COMMAND;
	uint64_t key = hash_step(
		operation & OP_PRIVATE && knows_process(thread) ? (uint64_t)thread->row.pid : 0,
		(uint64_t)get_int(ev, ADDRESS, 0) >> FUTEX_PAIR_BITS);
	struct futex *futex = slot_for(ev->machine, key);

	*call_of(thread) =
		(struct futex_call){ key, thread->call.is_lock && command != OP_WAIT_BITSET &&
						  !get_int(ev, TIMEOUT, 0) };
	if (futex->key != key)
		*futex = (struct futex){ key };
	if (command == OP_WAIT || command == OP_WAIT_BITSET || thread->call.is_lock)
		note_wait(futex, (uint64_t)thread_bit(thread->row.id),
			  (uint32_t)get_int(ev, VALUE, 0));
	else
		note_wake(futex, (uint64_t)thread_bit(thread->row.id));
	note_user(futex, (int32_t)thread->row.tid);
}

/* futex_waitv() hides its addresses, so the thread joins a futex's waiters when it is woken. */
static void on_wait_end(struct model *model G_GNUC_UNUSED, struct wait_end *end)
{
	if (end->by && call_kind(end->by) == CALL_FUTEX)
		slot_for(end->by->machine, call_of(end->by)->key)->waiters |=
			(uint64_t)thread_bit(end->thread->row.id);
}

static const struct futex *futex_of(const struct thread *user)
{
	static const struct futex none;
	const struct futex *futex = slot_for(user->machine, call_of(user)->key);

	return call_kind(user) == CALL_FUTEX && futex->key == call_of(user)->key ? futex : &none;
}

struct futex_use futex_use_of(const struct thread *user)
{
	const struct futex *futex = futex_of(user);
	bool takes_turns = futex->turns >= LEAST_TURNS && futex->turns > 2 * futex->strangers;

	return (struct futex_use){ takes_turns, takes_turns && futex->counts_up < 2 };
}

/* Others that time out on it too are in a futex call nearly all the time, and its holder is not. */
uint32_t futex_likely_holder(const struct thread *waiter)
{
	const struct futex *futex = futex_of(waiter);

	for (size_t i = 0; i < USERS && futex->users[i]; i++) {
		const struct thread *user = thread_find(waiter->machine, futex->users[i]);

		if (user && user != waiter && call_kind(user) != CALL_FUTEX &&
		    !(user->in_call && state_is_wait(user->now.state)))
			return thread_id(user);
	}
	return 0;
}

bool futex_is_known_to(const struct thread *user, const struct thread *thread)
{
	return (futex_of(user)->waiters | futex_of(user)->wakers) &
	       (uint64_t)thread_bit(thread->row.id);
}

bool futex_is_mutex_wait(const struct thread *thread)
{
	return call_kind(thread) == CALL_FUTEX && call_of(thread)->is_mutex_wait;
}

static const struct handler handlers[] = {
	{ "syscalls:sys_enter", fields, on_futex, "futex futex_time64" }, { 0 }
};

struct tracker futexes_tracker = {
	handlers,
	{ .machine = sizeof(struct futex[REMEMBERED]), .thread = sizeof(struct futex_call) },
	.waits.calls = "futex_waitv",
	.wait_ends = on_wait_end,
};
