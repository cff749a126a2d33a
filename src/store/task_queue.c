#include "store/task_queue.h"

#define QUEUE_SIZE 12
/* The sender cannot keep more than this many busy. */
#define MOST_HELPERS 2

/* Waking a thread costs the sender as much as a small task does, so tasks gather first. */
#define WAKE_AT 3

struct slot {
	struct task task;
	bool is_taken; /* a thread is packing it */
};

struct task_queue {
	struct packer senders;
	GThread *helpers[MOST_HELPERS];

	GMutex lock; /* guards what follows */
	GCond changed;
	struct slot slots[QUEUE_SIZE];
	size_t first, waiting;
	struct bytes spare[QUEUE_SIZE];
	size_t spares;
	bool is_closed;
};

static struct slot *slot_at(struct task_queue *queue, size_t index)
{
	return &queue->slots[(queue->first + index) % QUEUE_SIZE];
}

/* Packs the newest task that needs it, with the lock released meanwhile. False if there is none. */
static bool pack_newest(struct task_queue *queue, struct packer *packer)
{
	for (size_t i = queue->waiting; i--;) {
		struct slot *slot = slot_at(queue, i);

		if (slot->is_taken || !packer_wants(&slot->task))
			continue;
		slot->is_taken = true;
		g_mutex_unlock(&queue->lock);
		packer_pack(packer, &slot->task);
		g_mutex_lock(&queue->lock);
		slot->is_taken = false;
		g_cond_broadcast(&queue->changed);
		return true;
	}
	return false;
}

static void *help(void *data)
{
	struct task_queue *queue = data;
	struct packer packer = { 0 };

	packer_init(&packer);
	g_mutex_lock(&queue->lock);
	while (!queue->is_closed)
		if (!pack_newest(queue, &packer))
			g_cond_wait(&queue->changed, &queue->lock);
	g_mutex_unlock(&queue->lock);
	packer_clear(&packer);
	return NULL;
}

struct task_queue *task_queue_new(void)
{
	struct task_queue *queue = g_new0(struct task_queue, 1);

	g_mutex_init(&queue->lock);
	g_cond_init(&queue->changed);
	packer_init(&queue->senders);
	/* The sender and the receiver have a core each. */
	for (guint i = 0; i < MOST_HELPERS && i + 2 < g_get_num_processors(); i++)
		queue->helpers[i] = g_thread_try_new("pack", help, queue, NULL);
	return queue;
}

void task_queue_free(struct task_queue *queue)
{
	g_mutex_lock(&queue->lock);
	queue->is_closed = true;
	g_cond_broadcast(&queue->changed);
	g_mutex_unlock(&queue->lock);
	for (size_t i = 0; i < MOST_HELPERS; i++)
		if (queue->helpers[i])
			g_thread_join(queue->helpers[i]);
	for (size_t i = 0; i < queue->spares; i++)
		bytes_clear(&queue->spare[i]);
	packer_clear(&queue->senders);
	g_mutex_clear(&queue->lock);
	g_cond_clear(&queue->changed);
	g_free(queue);
}

struct bytes task_queue_buffer(struct task_queue *queue)
{
	g_mutex_lock(&queue->lock);
	struct bytes buffer = queue->spares ? queue->spare[--queue->spares] : (struct bytes){ 0 };

	g_mutex_unlock(&queue->lock);
	return buffer;
}

void task_queue_send(struct task_queue *queue, struct task task)
{
	g_mutex_lock(&queue->lock);
	while (queue->waiting == QUEUE_SIZE)
		g_cond_wait(&queue->changed, &queue->lock);
	*slot_at(queue, queue->waiting++) = (struct slot){ task };
	if (queue->waiting == WAKE_AT || task.kind == TASK_COMMIT || task.kind == TASK_FINISH)
		g_cond_broadcast(&queue->changed);
	/* The others are behind, so this core is better spent helping than waiting. */
	if (queue->waiting > QUEUE_SIZE * 2 / 3)
		pack_newest(queue, &queue->senders);
	g_mutex_unlock(&queue->lock);
}

struct task task_queue_receive(struct task_queue *queue, struct packer *packer, struct bytes *used)
{
	g_mutex_lock(&queue->lock);
	if (used->data && queue->spares < QUEUE_SIZE)
		queue->spare[queue->spares++] = (struct bytes){ used->data, 0, used->capacity };
	else
		bytes_clear(used);
	while (!queue->waiting || slot_at(queue, 0)->is_taken)
		g_cond_wait(&queue->changed, &queue->lock);

	struct task task = slot_at(queue, 0)->task;

	queue->first = (queue->first + 1) % QUEUE_SIZE;
	if (queue->waiting-- == QUEUE_SIZE)
		g_cond_broadcast(&queue->changed);
	g_mutex_unlock(&queue->lock);
	packer_pack(packer, &task);
	return task;
}
