#include "tests/bench/events.h"

#define WOKEN "c:comm i:tid i:prio i:target_cpu"

static const struct {
	const char *name, *fields;
} classes[CLASSES] = {
	[DUMP_THREAD] = { "lttng_statedump_process_state",
			  "i:tid i:pid i:ppid c:name i:type i:status i:cpu" },
	[SWITCH] = { "sched_switch", "c:prev_comm i:prev_tid i:prev_prio l:prev_state c:next_comm "
				     "i:next_tid i:next_prio" },
	[WAKING] = { "sched_waking", WOKEN },
	[WAKEUP] = { "sched_wakeup", WOKEN },
	[WAKEUP_NEW] = { "sched_wakeup_new", WOKEN },
	[FORK] = { "sched_process_fork",
		   "c:parent_comm i:parent_tid i:parent_pid c:child_comm i:child_tid i:child_pid" },
	[EXEC] = { "sched_process_exec", "s:filename i:tid i:old_tid" },
	[EXIT] = { "sched_process_exit", "c:comm i:tid i:prio" },
	[TIMER_VECTOR_ENTRY] = { "x86_irq_vectors_local_timer_entry", "i:vector" },
	[TIMER_VECTOR_EXIT] = { "x86_irq_vectors_local_timer_exit", "i:vector" },
	[HRTIMER_ENTRY] = { "timer_hrtimer_expire_entry", "l:hrtimer l:now l:function" },
	[HRTIMER_EXIT] = { "timer_hrtimer_expire_exit", "l:hrtimer" },
	[HANDLER_ENTRY] = { "irq_handler_entry", "i:irq s:name" },
	[HANDLER_EXIT] = { "irq_handler_exit", "i:irq i:ret" },
	[SOFTIRQ_RAISE] = { "irq_softirq_raise", "i:vec" },
	[SOFTIRQ_ENTRY] = { "irq_softirq_entry", "i:vec" },
	[SOFTIRQ_EXIT] = { "irq_softirq_exit", "i:vec" },
	[BLOCK_ISSUE] = { "block_rq_issue",
			  "i:dev l:sector i:nr_sector i:bytes i:tid i:rwbs c:comm" },
	[BLOCK_COMPLETE] = { "block_rq_complete", "i:dev l:sector i:nr_sector i:error i:rwbs" },
	[READ_ENTRY] = { "syscall_entry_read", "i:fd l:count" },
	[READ_EXIT] = { "syscall_exit_read", "l:ret l:buf" },
	[WRITE_ENTRY] = { "syscall_entry_write", "i:fd l:buf l:count" },
	[WRITE_EXIT] = { "syscall_exit_write", "l:ret" },
	[OPENAT_ENTRY] = { "syscall_entry_openat", "i:dfd s:filename i:flags i:mode" },
	[OPENAT_EXIT] = { "syscall_exit_openat", "l:ret" },
	[CLOSE_ENTRY] = { "syscall_entry_close", "i:fd" },
	[CLOSE_EXIT] = { "syscall_exit_close", "l:ret" },
	[FUTEX_ENTRY] = { "syscall_entry_futex", "l:uaddr i:op i:val l:utime l:uaddr2 i:val3" },
	[FUTEX_EXIT] = { "syscall_exit_futex", "l:ret l:uaddr l:uaddr2" },
	[FSYNC_ENTRY] = { "syscall_entry_fsync", "i:fd" },
	[FSYNC_EXIT] = { "syscall_exit_fsync", "l:ret" },
	[NANOSLEEP_ENTRY] = { "syscall_entry_nanosleep", "l:rqtp" },
	[NANOSLEEP_EXIT] = { "syscall_exit_nanosleep", "l:ret l:rmtp" },
	[CLONE_ENTRY] = { "syscall_entry_clone", "l:clone_flags l:newsp l:parent_tid l:child_tid" },
	[CLONE_EXIT] = { "syscall_exit_clone", "l:ret" },
	[EXECVE_ENTRY] = { "syscall_entry_execve", "s:filename l:argv l:envp" },
	[EXECVE_EXIT] = { "syscall_exit_execve", "l:ret" },
	[EXIT_GROUP_ENTRY] = { "syscall_entry_exit_group", "i:error_code" },
};

void events_declare(struct recorder *recorder)
{
	for (size_t i = 0; i < CLASSES; i++)
		recorder_declare(recorder, classes[i].name, classes[i].fields);
}

void events_write(struct recorder *recorder, int cpu, int64_t ts, const struct payload *payload)
{
	const int64_t *number = payload->numbers;
	const char *const *text = payload->texts;
	const char *colon = classes[payload->class].fields;

	recorder_event(recorder, cpu, ts, (int)payload->class);
	while ((colon = strchr(colon + 1, ':'))) {
		char letter = colon[-1];

		if (letter == 'c' || letter == 's')
			recorder_text(recorder, *text++, letter == 'c' ? 16 : 0);
		else
			recorder_int(recorder, *number++, letter == 'i' ? 4 : 8);
	}
}
