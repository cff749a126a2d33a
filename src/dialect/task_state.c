#include "dialect/task_state.h"

enum {
	INTERRUPTIBLE = 1,
	UNINTERRUPTIBLE = 2,
	STOPPED = 4 | 8,
	EXITED = 16 | 32,
	PREEMPTED = 256,
	NOLOAD = 1024
};

enum state_bits task_state_bits(const char *kernel)
{
	char *rest;
	uint64_t major = kernel ? g_ascii_strtoull(kernel, &rest, 10) : 0;

	if (!major || *rest != '.')
		return BITS_UNDECIDED;
	return major < 4 || (major == 4 && g_ascii_strtoull(rest + 1, NULL, 10) < 14)
		       ? BITS_OLD
		       : BITS_UNDECIDED;
}

static void learn(enum state_bits *bits, int64_t value)
{
	if (*bits != BITS_UNDECIDED)
		return;
	if (value == 4096 || value == 258)
		*bits = BITS_RAW;
	else if (value == 256 || value == 16 || value == 32)
		*bits = BITS_REPORTED;
}

static enum state meaning_of_128(enum state_bits bits, struct outgoing_task task)
{
	if (task.is_exiting || bits == BITS_RAW)
		return STATE_DEAD;
	if (bits == BITS_REPORTED || task.exits_are_traced)
		return STATE_IDLE;
	/* Nothing has told the two apart yet, and only the kernel's own threads go idle. */
	return g_str_has_prefix(task.name, "kworker/") || g_str_has_prefix(task.name, "rcu")
		       ? STATE_IDLE
		       : STATE_DEAD;
}

static enum state meaning_of_64(enum state_bits bits, struct outgoing_task task)
{
	if (task.is_exiting || bits == BITS_OLD)
		return STATE_DEAD;
	return bits != BITS_UNDECIDED || task.exits_are_traced || strchr(task.name, '/')
		       ? STATE_PARKED
		       : STATE_DEAD;
}

enum state task_state_decode(enum state_bits *bits, int64_t prev_state, struct outgoing_task task)
{
	learn(bits, prev_state);
	if (prev_state & INTERRUPTIBLE)
		return STATE_SLEEPING;
	if (prev_state & UNINTERRUPTIBLE)
		return prev_state & NOLOAD ? STATE_IDLE : STATE_DISK_SLEEPING;
	if (prev_state & STOPPED)
		return STATE_STOPPED;
	if (prev_state & EXITED)
		return STATE_DEAD;
	if (prev_state & 64)
		return meaning_of_64(*bits, task);
	if (prev_state & 128)
		return meaning_of_128(*bits, task);
	/* Up to Linux 3.8, 512 marks a preemption; from then until 4.14 a parked thread. */
	if (prev_state == 512 && *bits == BITS_OLD &&
	    (g_str_has_prefix(task.name, "cpuhp/") || g_str_has_prefix(task.name, "watchdog/")))
		return STATE_PARKED;
	return STATE_READY;
}

/*
 * Old kernels print x for a dead task, and D|N for an idle one. A plugin prints the last two bits
 * as x and W, whatever they mean on that kernel.
 */
int64_t task_state_of_letters(struct slice letters, bool is_plugins)
{
	static const char bits[] = "SDTtXZPI";
	int64_t state = 0;

	for (size_t i = 0; i < letters.len; i++) {
		char letter = letters.text[i];

		if (letter == 'x' || (letter == 'W' && is_plugins))
			letter = (char)(letter == 'W' ? 'I' : is_plugins ? 'P' : 'X');
		if (letter == 'N' || letter == '+')
			state |= letter == 'N' ? NOLOAD : PREEMPTED;
		else if (letter && strchr(bits, letter))
			state |= 1 << (strchr(bits, letter) - bits);
	}
	return state;
}
