#include "model/sched/kvm.h"

#include "dialect/vm_exits.h"
#include "model/cpus.h"

/* A guest's CPU, and the host's thread that runs it. */
struct guest_cpu {
	struct cpu *cpu;
	int64_t tid;
	bool is_written;
};

struct vcpu {
	bool is_in_guest;
	struct vm_exit_record *last_exit; /* or NULL */
};

enum {
	NUMBER,
	ISA,
	VCPU,
	REASON
};

static const struct field_spec exit_fields[] = {
	[NUMBER] = { "?exit_reason" },
	[ISA] = { "?isa" },
	[VCPU] = { "?vcpu_id vcpu" },
	[REASON] = { "?reason", AS_TEXT },
	{ 0 },
};

/* An array of struct guest_cpu, or NULL. */
static GArray **guests_of(const struct machine *host)
{
	return machine_state(host, &kvm_tracker);
}

static struct vcpu *vcpu_of(const struct thread *thread)
{
	return thread_state(thread, &kvm_tracker);
}

static uint32_t reason_name(const struct current_event *ev)
{
	int64_t number = get_int(ev, NUMBER, 0) & 0xffff;
	const char *name = vm_exit_reason(get_int(ev, ISA, NONE), number);

	if (get_text(ev, REASON).len)
		return writer_slice(ev->model->writer, get_text(ev, REASON));
	return name ? writer_string(ev->model->writer, name)
		    : writer_printf(ev->model->writer, "reason %" PRId64, number);
}

/* If the machine is a guest, hands its CPUs to its host to follow. */
static void tie_to_host(struct model *model, struct machine *guest)
{
	const struct host_clock *clock = guest->host->clock;

	for (guint i = 0; clock && clock->vcpus && i < clock->vcpus->len; i++) {
		struct machine *host = model->machines->pdata[clock->runs_on];
		struct guest_cpu tie = { cpu_get(model, guest, i),
					 g_array_index(clock->vcpus, int64_t, i) };

		if (!host->has_guests)
			*guests_of(host) = g_array_new(FALSE, FALSE, sizeof tie);
		host->has_guests = true;
		if (tie.tid && tie.cpu)
			g_array_append_val(*guests_of(host), tie);
	}
}

static void start(struct model *model)
{
	for (guint i = 0; i < model->machines->len; i++)
		tie_to_host(model, model->machines->pdata[i]);
}

static void on_vm_exit(const struct current_event *ev)
{
	if (!is_task(ev->thread))
		return;

	struct vcpu *vcpu = vcpu_of(ev->thread);

	if (!vcpu->last_exit)
		vcpu->last_exit = g_new(struct vm_exit_record, 1);
	*vcpu->last_exit = (struct vm_exit_record){ { ev->ts, INSTANT, ev->thread->row.id, 0 },
						    ev->thread->ready,
						    ev->thread->blocked,
						    get_int(ev, VCPU, NONE),
						    reason_name(ev),
						    get_int(ev, NUMBER, NONE) };
	vcpu->is_in_guest = false;
}

static void on_vm_entry(const struct current_event *ev)
{
	const struct thread *thread = ev->thread;

	if (!is_task(thread))
		return;

	struct vcpu *vcpu = vcpu_of(thread);
	struct vm_exit_record *record = vcpu->last_exit;

	if (record && !vcpu->is_in_guest) {
		record->head.dur = ev->ts - record->head.ts;
		record->ready = thread->ready - record->ready;
		record->blocked = thread->blocked - record->blocked;
		writer_record(ev->model->writer, SERIES_VM_EXITS, &record->head);
	}
	vcpu->is_in_guest = true;
}

static void follow(struct model *model, struct guest_cpu *tie, const struct thread *vcpu,
		   int64_t ts)
{
	struct cpu *cpu = tie->cpu;
	struct vcpu_away away = { STATE_UNKNOWN, NO_CPU, ts };

	if (vcpu && vcpu->now.state != STATE_UNKNOWN && !vcpu_of(vcpu)->is_in_guest &&
	    vcpu_of(vcpu)->last_exit) {
		away.state = vcpu->now.state == STATE_READY ? STATE_READY : STATE_IRQ;
		away.host_cpu = away.state == STATE_READY ? vcpu->now.cpu : NO_CPU;
	}
	if (vcpu && !tie->is_written) {
		tie->is_written = true;
		writer_row(model->writer, ROWS_CPUS, &(struct cpu_row){ cpu->id, vcpu->row.id });
	}
	if (away.state == cpu->away.state && away.host_cpu == cpu->away.host_cpu)
		return;
	if (cpu->away.state)
		CALL_HOOKS(model, away_ends, model, cpu, ts);
	away.name = away.state == STATE_IRQ ? writer_string(model->writer, HYPERVISOR) : 0;
	cpu->away = away;
	cpu_refresh(model, cpu, ts);
	if (cpu->current)
		running_refresh(model, cpu->current, ts, cpu->now.evidence);
}

static void follow_guests(const struct current_event *ev)
{
	GArray *ties = *guests_of(ev->machine);

	for (guint i = 0; i < ties->len; i++) {
		struct guest_cpu *tie = &g_array_index(ties, struct guest_cpu, i);

		follow(ev->model, tie, thread_find(ev->machine, tie->tid), ev->ts);
	}
}

static void on_life(struct model *model G_GNUC_UNUSED, struct thread *thread, enum life_event event,
		    int64_t ts G_GNUC_UNUSED)
{
	if (event == LIFE_FREED)
		g_free(vcpu_of(thread)->last_exit);
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	g_clear_pointer(guests_of(machine), g_array_unref);
}

static const struct handler handlers[] = {
	{ "kvm:kvm_entry", NULL, on_vm_entry },
	{ "kvm:kvm_exit", exit_fields, on_vm_exit, .recorded = RECORDED_KVM },
	{ 0 },
};

struct tracker kvm_tracker = {
	handlers,        { .machine = sizeof(GArray *), .thread = sizeof(struct vcpu) },
	.start = start,  .after_event = follow_guests,
	.life = on_life, .clear_machine = clear,
};
