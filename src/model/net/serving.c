#include "model/net/serving.h"

struct serving {
	const struct conversation *conversation; /* only compared; NULL between requests */
	int64_t fd;
	int64_t since;
	bool multiplexes; /* only a process's main thread has this */
};

static struct serving *serving_of(const struct thread *thread)
{
	return thread_state(thread, &serving_tracker);
}

void serving_begin(struct thread *thread, const struct conversation *conversation, int64_t fd,
		   int64_t ts)
{
	struct serving *serving = serving_of(thread);

	if (serving->conversation && serving->conversation != conversation)
		serving_of(thread_leader(thread))->multiplexes = true;
	serving->conversation = conversation;
	serving->since = ts;
	serving->fd = fd;
	thread->row.flags |= THREAD_SERVER;
}

void serving_end(const struct thread *thread, const struct conversation *conversation)
{
	if (serving_of(thread)->conversation == conversation)
		serving_of(thread)->conversation = NULL;
}

void serving_answer(const struct thread *thread, const struct conversation *conversation)
{
	if (serving_of(thread)->conversation != conversation)
		serving_of(thread_leader(thread))->multiplexes = true;
	serving_of(thread)->conversation = NULL;
}

int64_t serving_since(const struct thread *thread)
{
	return serving_of(thread)->conversation ? serving_of(thread)->since : NONE;
}

int64_t serving_fd(const struct thread *thread)
{
	return serving_of(thread)->conversation ? serving_of(thread)->fd : NONE;
}

bool is_mid_request(const struct thread *thread)
{
	return serving_of(thread)->conversation && !serving_of(thread_leader(thread))->multiplexes;
}

struct tracker serving_tracker = { .size.thread = sizeof(struct serving) };
