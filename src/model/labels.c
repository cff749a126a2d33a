#include "model/labels.h"

static void relabel(struct model *model, struct thread *thread, struct blame blame, int64_t ts)
{
	thread->stretch = blame;
	if (thread->now.state != STATE_USER && thread->now.state != STATE_SYSCALL)
		return;
	thread_close_interval(model, thread, ts);
	thread->now.blame = blame;
	/* Only the kernel does such work, even where no syscall shows that, as in a page fault. */
	thread->now.state = blame.cause || runs_in_kernel(thread) ? STATE_SYSCALL : STATE_USER;
}

void label_begin(struct model *model, struct thread *thread, struct blame blame, int64_t ts)
{
	if (!thread->stretch.cause || blame.cause < thread->stretch.cause)
		relabel(model, thread, blame, ts);
}

void label_end(struct model *model, struct thread *thread, uint8_t cause, int64_t ts)
{
	if (thread->stretch.cause == cause)
		relabel(model, thread, (struct blame){ 0 }, ts);
}
