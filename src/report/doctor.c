#include "report/doctor.h"

const struct need needs[] = {
	{ RECORDED_SWITCHES, "what each CPU and thread did", "sched_switch", "sched_switch" },
	{ RECORDED_WAKEUPS, "who woke whom, and critical paths", "sched_waking", "'sched_wak*'" },
	{ RECORDED_SYSCALLS, "system calls", "syscall", "--syscall --all" },
	{ RECORDED_IRQS, "interrupts, and waits for a disk or the network",
	  "irq_handler and irq_softirq", "'irq_*'" },
	{ RECORDED_TIMERS, "waits for a timer", "timer_hrtimer", "'timer_hrtimer_*'" },
	{ RECORDED_FORKS, "who started whom", "sched_process_fork", "'sched_process_*'" },
	{ RECORDED_DUMP, "threads and files from before the trace", "lttng_statedump",
	  "'lttng_statedump_*'" },
	{ RECORDED_DISK, "disk requests", "block_rq_issue", "'block_rq_*,block_bio_queue'" },
	{ RECORDED_COUNTERS, "CPU frequency, idle states and kernel memory",
	  "power_cpu or kmem_mm_page", "'power_cpu_*,kmem_mm_page_*'" },
	{ RECORDED_MESSAGES, "the kernel's messages", "printk_console", "printk_console" },
	{ RECORDED_KVM, "virtual machines", "kvm_x86_exit",
	  "'kvm_x86_entry,kvm_x86_exit,kvm_x86_inj_virq'" },
	{ RECORDED_IRQ_OFF, "stalls with interrupts off", "preemptirq or timer_hrtimer",
	  .command = "ttop record --profile irq-off" },
	{ RECORDED_CALLS, "function calls", "function entry and exit",
	  .command = "ttop record --profile functions, or --python" },
	{ RECORDED_STACKS, "where in its code a thread waited", "callstack",
	  .command = "ttop record --stacks" },
	{ RECORDED_HEAP, "the heap", "lttng_ust_libc", .command = "ttop record --profile heap" },
	{ 0 },
};

char *needs_explain(const struct catalog *catalog, unsigned subjects)
{
	g_autoptr(GString) events = g_string_new(NULL);
	g_autoptr(GString) commands = g_string_new(NULL);

	for (const struct need *need = needs; need->subject; need++) {
		if (!(subjects & need->subject) || need_is_met(need, catalog))
			continue;
		g_string_append_printf(events, "%s%s", events->len ? " or " : "", need->events);
		g_string_append_printf(commands, "%s%s%s", commands->len ? "; " : "",
				       need->command ? need->command : "lttng enable-event -k ",
				       need->command ? "" : need->options);
	}
	if (!events->len)
		return NULL;
	return g_strdup_printf("This trace has no %s events.\nRecord them with: %s", events->str,
			       commands->str);
}
