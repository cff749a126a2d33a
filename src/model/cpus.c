#include "model/cpus.h"

struct cpu *cpu_create(struct model *model, struct machine *machine, int32_t number)
{
	struct cpu *cpu = g_malloc0(model->sizes.cpu);

	cpu->id = cpu_id(machine->host->id, number);
	cpu->machine = machine;
	cpu->idle = thread_new_idle(model, machine, number);
	cpu->lane.id = lane_id(LANE_CPU, cpu->id);
	cpu->now = (struct interval_info){ STATE_UNKNOWN, EVIDENCE_UNKNOWN, .cpu = cpu->id };
	cpu->blind_spots = g_array_new(FALSE, FALSE, sizeof(struct blind_spot));
	if ((guint)number >= machine->cpus->len)
		g_ptr_array_set_size(machine->cpus, number + 1);
	machine->cpus->pdata[number] = cpu;
	machine->row.cpus++;

	writer_row(model->writer, ROWS_CPUS, &(struct cpu_row){ cpu->id });
	return cpu;
}

void cpu_free(struct cpu *cpu)
{
	if (!cpu)
		return;
	g_array_unref(cpu->blind_spots);
	bytes_clear(&cpu->lane.chunk);
	g_free(cpu);
}

struct cpu *cpu_after(const struct machine *machine, const struct cpu *cpu)
{
	for (guint i = cpu ? (guint)cpu_number(cpu->id) + 1 : 0; i < machine->cpus->len; i++)
		if (machine->cpus->pdata[i])
			return machine->cpus->pdata[i];
	return NULL;
}

struct thread *cpu_thread(struct model *model, struct cpu *cpu, int64_t tid)
{
	return tid ? thread_get(model, cpu->machine, tid) : cpu->idle;
}

void cpu_set_current(struct cpu *cpu, struct thread *thread)
{
	if (cpu->current)
		cpu->current->cpu = NULL;
	cpu->current = thread;
	if (thread)
		thread->cpu = cpu;
}

/* The innermost interrupt or softirq. A timer is only a part of one. */
static const struct irq_frame *interruption(const struct cpu *cpu)
{
	for (int i = cpu->depth; i--;)
		if (cpu->stack[i].kind != FRAME_TIMER)
			return &cpu->stack[i];
	return NULL;
}

static void count_spare(struct machine *machine, int change, int64_t ts)
{
	machine->spare_time = machine_spare_time(machine, ts);
	machine->spare_since = ts;
	machine->spare_cpus += change;
}

void cpu_refresh(struct model *model, struct cpu *cpu, int64_t ts)
{
	const struct irq_frame *frame = G_UNLIKELY(cpu->depth) ? interruption(cpu) : NULL;
	const struct thread *thread = cpu->current;
	uint8_t state = frame             ? STATE_IRQ
			: !thread         ? STATE_UNKNOWN
			: is_idle(thread) ? STATE_IDLE
					  : STATE_USER;
	uint32_t label = is_task(thread) ? thread_id(thread) : 0, object = frame ? frame->name : 0;
	int32_t place = cpu->id;

	/* An idle guest has halted, so its absence only counts while its host keeps it waiting. */
	if (G_UNLIKELY(cpu->away.state) && thread &&
	    (state != STATE_IDLE || cpu->away.state == STATE_READY)) {
		state = cpu->away.state;
		object = cpu->away.name;
		place = cpu->away.state == STATE_READY ? cpu->away.host_cpu : cpu->id;
	}
	if (cpu->queued == cpu->now.value && state == cpu->now.state && place == cpu->now.cpu &&
	    label == cpu->now.label && object == cpu->now.object)
		return;
	writer_interval(model->writer, &cpu->lane, &cpu->now, ts);

	uint8_t evidence = !thread           ? EVIDENCE_UNKNOWN
			   : cpu->has_switch ? EVIDENCE_SEEN
					     : EVIDENCE_INFERRED;
	int spare = (state == STATE_IDLE && !cpu->queued) -
		    (cpu->now.state == STATE_IDLE && !cpu->now.value);

	if (spare)
		count_spare(cpu->machine, spare, ts);
	cpu->now = (struct interval_info){ state,          evidence,         .cpu = place,
					   .label = label, .object = object, .value = cpu->queued };
}

void cpu_disown(struct cpu *cpu, int64_t ts)
{
	if (cpu->now.state == STATE_IDLE && !cpu->now.value)
		count_spare(cpu->machine, -1, ts);
	cpu->now = (struct interval_info){ STATE_UNKNOWN, EVIDENCE_UNKNOWN, .cpu = cpu->id,
					   .value = cpu->now.value };
}

/* While an interrupt, the hypervisor or the host has the thread's CPU. */
static NEVER_INLINE void note_intruder(struct thread *thread)
{
	const struct irq_frame *frame = interruption(thread->cpu);
	const struct vcpu_away *away = &thread->cpu->away;
	struct interval_info *info = &thread->now;

	if (away->state || frame)
		info->blame = (struct blame){ 0 };
	if (away->state) {
		info->state = away->state;
		info->object = away->name;
		info->cpu = away->state == STATE_READY ? away->host_cpu : info->cpu;
	} else if (frame) {
		info->state = STATE_IRQ;
		info->object = frame->name;
		if (frame->kind == IRQ_SOFT && frame->waker.peer == thread_id(thread))
			info->source = WAKE_THREAD;
	}
}

void running_refresh(struct model *model, struct thread *thread, int64_t ts, enum evidence evidence)
{
	if (is_idle(thread))
		return;
	thread_close_interval(model, thread, ts);

	const struct cpu *cpu = thread->cpu;

	thread->now = (struct interval_info){
		.state = runs_in_kernel(thread) ? STATE_SYSCALL : STATE_USER,
		.evidence = (uint8_t)evidence,
		.cpu = cpu->id,
		.label = thread->in_call ? thread->call.name : 0,
	};
	/* The events that were skipped may show that it is in the kernel. */
	if (G_UNLIKELY(thread->mode == MODE_UNKNOWN) && model->setup->starts_late &&
	    thread->now.state == STATE_USER)
		thread->now.evidence = MAX(thread->now.evidence, EVIDENCE_INFERRED);
	if (G_UNLIKELY(thread->stretch.cause)) {
		thread->now.blame = thread->stretch;
		thread->now.state = STATE_SYSCALL;
	}
	if (G_UNLIKELY(cpu->depth || cpu->away.state))
		note_intruder(thread);
}

void running_dies(struct model *model, struct thread *thread, int64_t ts)
{
	if (thread->mode != MODE_USER)
		return;
	thread->mode = MODE_KERNEL;
	if (thread->cpu)
		running_refresh(model, thread, ts, thread->cpu->now.evidence);
}

void cpu_enqueue(struct model *model, struct thread *thread, struct cpu *queue, int64_t ts)
{
	struct cpu *old = thread->queue;

	if (old == queue)
		return;
	thread->queue = queue;
	if (old) {
		old->queued--;
		cpu_refresh(model, old, ts);
	}
	if (queue) {
		queue->queued++;
		cpu_refresh(model, queue, ts);
		thread->queued = (struct queue_entry){ ts, cpu_interrupted_time(queue, ts),
						       machine_spare_time(queue->machine, ts) };
	}
}

void cpu_save(struct model *model, struct cpu *cpu, int64_t ts, bool is_final)
{
	if (is_final)
		writer_interval(model->writer, &cpu->lane, &cpu->now, ts);
	writer_lane(model->writer, &cpu->lane, is_final ? NULL : &cpu->now);
}
