#include "model/sched/kvm.h"

#include "model/cpus.h"
#include "model/threads.h"

enum {
	ISA_INTEL = 1,
	ISA_AMD
};

/* The reasons that are common; the processors' manuals number them all. */
static const struct reason {
	int isa, number;
	const char *name;
} reasons[] = {
	{ ISA_INTEL, 0, "exception" },
	{ ISA_INTEL, 1, "interrupt" },
	{ ISA_INTEL, 2, "shutdown" },
	{ ISA_INTEL, 7, "interrupt window" },
	{ ISA_INTEL, 8, "NMI window" },
	{ ISA_INTEL, 10, "cpuid" },
	{ ISA_INTEL, 12, "halt" },
	{ ISA_INTEL, 14, "invlpg" },
	{ ISA_INTEL, 16, "rdtsc" },
	{ ISA_INTEL, 18, "hypercall" },
	{ ISA_INTEL, 28, "control register" },
	{ ISA_INTEL, 29, "debug register" },
	{ ISA_INTEL, 30, "I/O port" },
	{ ISA_INTEL, 31, "MSR read" },
	{ ISA_INTEL, 32, "MSR write" },
	{ ISA_INTEL, 36, "mwait" },
	{ ISA_INTEL, 40, "pause" },
	{ ISA_INTEL, 43, "TPR threshold" },
	{ ISA_INTEL, 44, "APIC access" },
	{ ISA_INTEL, 45, "end of interrupt" },
	{ ISA_INTEL, 48, "nested page fault" },
	{ ISA_INTEL, 49, "memory-mapped I/O" },
	{ ISA_INTEL, 52, "preemption timer" },
	{ ISA_INTEL, 54, "wbinvd" },
	{ ISA_INTEL, 55, "xsetbv" },
	{ ISA_INTEL, 56, "APIC write" },
	{ ISA_AMD, 0x4e, "page fault" },
	{ ISA_AMD, 0x60, "interrupt" },
	{ ISA_AMD, 0x61, "NMI" },
	{ ISA_AMD, 0x64, "interrupt window" },
	{ ISA_AMD, 0x6e, "rdtsc" },
	{ ISA_AMD, 0x72, "cpuid" },
	{ ISA_AMD, 0x77, "pause" },
	{ ISA_AMD, 0x78, "halt" },
	{ ISA_AMD, 0x79, "invlpg" },
	{ ISA_AMD, 0x7b, "I/O port" },
	{ ISA_AMD, 0x7c, "MSR access" },
	{ ISA_AMD, 0x7f, "shutdown" },
	{ ISA_AMD, 0x81, "hypercall" },
	{ ISA_AMD, 0x89, "wbinvd" },
	{ ISA_AMD, 0x8d, "xsetbv" },
	{ ISA_AMD, 0x400, "nested page fault" },
};

static uint32_t reason_name(const struct current_event *ev)
{
	int64_t isa = get_int(ev, F_FLAGS, ISA_INTEL), number = get_int(ev, F_NUMBER, 0) & 0xffff;

	if (get_text(ev, F_NAME).len)
		return writer_slice(ev->model->writer, get_text(ev, F_NAME));
	for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
		if (reasons[i].isa == isa && reasons[i].number == number)
			return writer_string(ev->model->writer, reasons[i].name);
	if (isa == ISA_AMD && number < 0x60)
		return writer_string(ev->model->writer, number < 0x20   ? "control register"
							: number < 0x40 ? "debug register"
									: "exception");
	return writer_printf(ev->model->writer, "reason %" PRId64, number);
}

void kvm_tie(struct model *model, struct machine *guest)
{
	const struct host_clock *clock = guest->host->clock;

	for (guint i = 0; clock && clock->vcpus && i < clock->vcpus->len; i++) {
		struct machine *host = model->machines->pdata[clock->runs_on];
		struct guest_cpu tie = { cpu_get(model, guest, i),
					 g_array_index(clock->vcpus, int64_t, i) };

		if (!host->guest_cpus)
			host->guest_cpus = g_array_new(FALSE, FALSE, sizeof tie);
		if (tie.tid && tie.cpu)
			g_array_append_val(host->guest_cpus, tie);
	}
}

void kvm_on_exit(const struct current_event *ev)
{
	if (!is_task(ev->thread))
		return;
	if (!ev->thread->vm_exit)
		ev->thread->vm_exit = g_new(struct vm_exit_record, 1);
	*ev->thread->vm_exit = (struct vm_exit_record){ { ev->ts, INSTANT, ev->thread->row.id, 0 },
							ev->thread->ready,
							ev->thread->blocked,
							get_int(ev, F_CPU, NONE),
							reason_name(ev),
							get_int(ev, F_NUMBER, NONE) };
	ev->thread->is_in_guest = false;
}

void kvm_on_entry(const struct current_event *ev)
{
	struct thread *thread = ev->thread;

	if (!is_task(thread))
		return;
	if (thread->vm_exit && !thread->is_in_guest) {
		struct vm_exit_record *record = thread->vm_exit;

		record->head.dur = ev->ts - record->head.ts;
		record->ready = thread->ready - record->ready;
		record->blocked = thread->blocked - record->blocked;
		writer_record(ev->model->writer, SERIES_VM_EXITS, &record->head);
	}
	thread->is_in_guest = true;
}

static void note_theft(struct model *model, const struct cpu *cpu, int64_t ts)
{
	const struct thread *victim = cpu->current;
	struct episode_record episode = { { cpu->away.since, ts - cpu->away.since,
					    thread_id(victim), 0 },
					  .kind = EPISODE_STOLEN,
					  .cpu = cpu->away.host_cpu };

	if (cpu->away.state != STATE_READY || !is_task(victim) ||
	    episode.head.dur < MILLISECOND / 10)
		return;
	episode.prio = victim->row.prio;
	writer_record(model->writer, SERIES_EPISODES, &episode.head);
}

static void follow(struct model *model, struct guest_cpu *tie, const struct thread *vcpu,
		   int64_t ts)
{
	struct cpu *cpu = tie->cpu;
	struct vcpu_away away = { STATE_UNKNOWN, NO_CPU, ts };

	if (vcpu && vcpu->now.state != STATE_UNKNOWN && !vcpu->is_in_guest && vcpu->vm_exit) {
		away.state = vcpu->now.state == STATE_READY ? STATE_READY : STATE_IRQ;
		away.host_cpu = away.state == STATE_READY ? vcpu->now.cpu : NO_CPU;
	}
	if (vcpu && !tie->is_written) {
		tie->is_written = true;
		writer_row(model->writer, ROWS_CPUS, &(struct cpu_row){ cpu->id, vcpu->row.id });
	}
	if (away.state == cpu->away.state && away.host_cpu == cpu->away.host_cpu)
		return;
	note_theft(model, cpu, ts);
	/* A timer that the host kept waiting is no stall of the guest's. */
	cpu->interrupted_at = cpu->away.state ? ts : cpu->interrupted_at;
	away.name = away.state == STATE_IRQ ? writer_string(model->writer, HYPERVISOR) : 0;
	cpu->away = away;
	cpu_refresh(model, cpu, ts);
	if (cpu->current)
		running_refresh(model, cpu->current, ts, cpu->now.evidence);
}

void kvm_follow(const struct current_event *ev)
{
	for (guint i = 0; i < ev->machine->guest_cpus->len; i++) {
		struct guest_cpu *tie =
			&g_array_index(ev->machine->guest_cpus, struct guest_cpu, i);

		follow(ev->model, tie, thread_find(ev->machine, tie->tid), ev->ts);
	}
}
