#include "model/io/disk.h"

#include "model/counters.h"
#include "model/io/dirtiers.h"
#include "model/io/files.h"
#include "model/sched/irq.h"

#define SECTOR_BYTES 512
#define MINOR_BITS 20
/* How soon after a request's completion its waiter is woken, at the latest. */
#define COMPLETION_TAIL (10 * MILLISECOND)
/* The same, if a kernel thread has to run first. */
#define RELAY_TAIL (50 * MILLISECOND)

/* Most submissions are merged into others and never named again, so new ones push out old ones. */
#define REMEMBERED 8192

enum {
	DEVICE,
	SECTOR,
	SECTORS,
	RWBS,
	ERROR,
	NAME = SECTOR
};

static const struct field_spec request_fields[] = {
	[DEVICE] = { "dev" },          [SECTOR] = { "sector" },       [SECTORS] = { "nr_sector" },
	[RWBS] = { "?rwbs", AS_RWBS }, [ERROR] = { "?error errors" }, { 0 },
};
static const struct field_spec dump_fields[] = {
	[DEVICE] = { "dev" }, [NAME] = { "diskname", AS_TEXT }, { 0 }
};

/* What is known of a request before it is issued. */
struct origin {
	uint64_t key;
	int64_t insert_ts, path;
	uint32_t thread;
	enum evidence evidence;
	struct io_owner owner;
};

struct device {
	uint32_t number, name; /* as strings: "8:0" and "sda" */
	const char *text;      /* the better of those, interned */
	bool has_met_journal;
	struct counter *busy, *bytes;
	struct traffic *traffic; /* from its first request on */
};

struct request {
	uint64_t key;
	struct device *device;
	struct disk_record record;
	uint64_t number; /* in its device's traffic */
	int64_t left;    /* bytes that no completion has covered yet */
	bool is_requeued;
	struct request *next; /* a later one for the same sectors */
};

struct disks {
	GHashTable *devices, *in_flight;
	struct origin origins[REMEMBERED];
};

static struct disks *disks_of(const struct machine *machine)
{
	return machine_state(machine, &disk_tracker);
}

static struct device *device_for(struct model *model, struct machine *machine, uint32_t number)
{
	struct device *device =
		g_hash_table_lookup(disks_of(machine)->devices, GUINT_TO_POINTER(number));

	if (!device) {
		device = g_new0(struct device, 1);
		g_autofree char *text = g_strdup_printf("%u:%u", number >> MINOR_BITS,
							number & ((1U << MINOR_BITS) - 1));

		device->number = writer_string(model->writer, text);
		device->text = g_intern_string(text);
		g_hash_table_insert(disks_of(machine)->devices, GUINT_TO_POINTER(number), device);
	}
	return device;
}

static struct device *device_of(const struct current_event *ev)
{
	return device_for(ev->model, ev->machine, (uint32_t)get_int(ev, DEVICE, 0));
}

static void name_lanes(struct device *device)
{
	if (device->busy)
		device->busy->row.subject = device->bytes->row.subject =
			device->name ? device->name : device->number;
}

void disk_set_name(struct model *model, struct machine *machine, int64_t number, struct slice name)
{
	struct device *device = device_for(model, machine, (uint32_t)number);

	device->name = writer_slice(model->writer, name);
	device->text = slice_intern(name);
	name_lanes(device);
}

static void on_dump(const struct current_event *ev)
{
	disk_set_name(ev->model, ev->machine, get_int(ev, DEVICE, 0), get_text(ev, NAME));
}

static uint64_t key_at(const struct current_event *ev, int64_t sector)
{
	bool reads = read_disk_op(ev->event, get_field(ev, RWBS)) == DISK_READ;

	/* A flush has no sectors, and its two events disagree on where they would be. */
	return hash_step(hash_step(1, (uint64_t)get_int(ev, DEVICE, 0)),
			 get_int(ev, SECTORS, 0) ? (uint64_t)sector * 2 + reads : UINT64_MAX);
}

static uint64_t key_of(const struct current_event *ev)
{
	return key_at(ev, get_int(ev, SECTOR, 0));
}

/* A kernel worker writes back the pages that others have dirtied. */
static struct io_owner owner_here(const struct current_event *ev)
{
	const struct thread *thread = ev->thread;

	if (!is_kernel_thread(thread))
		return (struct io_owner){ thread_id(thread), (uint32_t)thread->row.name };
	if (!g_str_has_prefix(thread->comm, "kworker/u") || !dirtiers_top(ev->machine, ev->ts) ||
	    read_disk_op(ev->event, get_field(ev, RWBS)) != DISK_WRITE)
		return (struct io_owner){ 0 };
	return (struct io_owner){ dirtiers_top(ev->machine, ev->ts),
				  dirtiers_top_name(ev->machine) };
}

/* Only direct I/O is sure to be for the file of the call that submits it. */
static struct origin origin_here(const struct current_event *ev, enum evidence evidence)
{
	struct origin origin = { key_of(ev), NONE, .evidence = EVIDENCE_UNKNOWN };

	if (!acting_thread(ev))
		return origin;
	const struct file_use *use = files_in_use(ev->thread);

	origin.thread = thread_id(ev->thread);
	origin.owner = owner_here(ev);
	origin.evidence = evidence;
	if (use && use->name && (!use->file || use->file->type == FILE_PLAIN)) {
		origin.path = use->name;
		origin.evidence = use->file && use->file->is_direct ? evidence : EVIDENCE_INFERRED;
	}
	return origin;
}

static struct origin *origin_for(const struct current_event *ev)
{
	return &disks_of(ev->machine)->origins[key_of(ev) % REMEMBERED];
}

/* Without a state dump, the name of a journal's thread is the only place that has its disk's. */
static void name_by_journal(const struct current_event *ev)
{
	g_autoptr(GRegex) regex =
		g_regex_new("^(?:jbd2|xfsaild)/(x?[shv]d[a-z]+|nvme\\d+n\\d+|mmcblk\\d+)",
			    G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	struct device *device = device_of(ev);

	device->has_met_journal = true;
	if (device->name || !g_regex_match(regex, ev->thread->comm, 0, &match))
		return;

	g_autofree char *name = g_match_info_fetch(match, 1);

	device->text = g_intern_string(name);
}

static void on_submit(const struct current_event *ev)
{
	*origin_for(ev) = origin_here(ev, EVIDENCE_SEEN);
	if (acting_thread(ev) && starts_with_word(ev->thread->comm, "jbd2/ xfsaild/") &&
	    !device_of(ev)->has_met_journal)
		name_by_journal(ev);
}

static void on_insert(const struct current_event *ev)
{
	struct origin *origin = origin_for(ev);

	if (origin->key != key_of(ev))
		*origin = origin_here(ev, EVIDENCE_INFERRED);
	origin->insert_ts = ev->ts;
}

static struct disk_record describe(const struct current_event *ev, struct device *device,
				   struct origin origin)
{
	int64_t sectors = (uint32_t)get_int(ev, SECTORS, 0);
	enum disk_op op = read_disk_op(ev->event, get_field(ev, RWBS));

	if (!device->busy) {
		device->busy = counter_new(ev->model, ev->machine, COUNTER_BUSY, "busy");
		device->bytes = counter_new(ev->model, ev->machine, COUNTER_BYTES, "I/O");
		device->traffic = g_new0(struct traffic, 1);
		name_lanes(device);
	}
	return (struct disk_record){
		.head = { ev->ts, INSTANT, origin.thread, 0 },
		.queued = origin.insert_ts == NONE ? NONE : ev->ts - origin.insert_ts,
		.device = device->number,
		.counter = device->busy->row.id,
		.op = sectors ? op : DISK_FLUSH,
		.sector = sectors ? get_int(ev, SECTOR, 0) : NONE,
		.bytes = sectors * SECTOR_BYTES,
		.error = NONE,
		.path = origin.path,
		.evidence = origin.evidence,
	};
}

static void retire(struct model *model, struct request *request, int64_t ts)
{
	traffic_complete(request->device->traffic, request->number, ts);
	counter_add(model, request->device->busy, ts, -1);
	writer_record(model->writer, SERIES_DISK, &request->record.head);
}

/* Takes the oldest request for these sectors out of those in flight. */
static void take_out(struct disks *disks, struct request *request)
{
	g_hash_table_remove(disks->in_flight, &request->key);
	if (request->next)
		g_hash_table_insert(disks->in_flight, &request->next->key, request->next);
	request->next = NULL;
}

/*
 * Two requests for the same sectors end in order. But where requeues are not recorded the second
 * may be the first again, and then the first is given up.
 */
static void put_in(const struct current_event *ev, struct request *request)
{
	struct disks *disks = disks_of(ev->machine);
	struct request *earlier = g_hash_table_lookup(disks->in_flight, &request->key);

	if (earlier && (earlier->next || !request->left ||
			!machine_declares(ev->machine, "block:block_rq_requeue"))) {
		struct request *next = earlier->next;

		take_out(disks, earlier);
		retire(ev->model, earlier, ev->ts);
		g_free(earlier);
		earlier = next;
	}
	if (earlier)
		earlier->next = request;
	else
		g_hash_table_insert(disks->in_flight, &request->key, request);
}

static struct request *in_flight(const struct current_event *ev)
{
	return g_hash_table_lookup(disks_of(ev->machine)->in_flight, &(uint64_t){ key_of(ev) });
}

/* The driver gave it back, to be issued again. Its time counts from its first issue. */
static void on_requeue(const struct current_event *ev)
{
	struct request *request = in_flight(ev);

	if (request)
		request->is_requeued = true;
}

static void on_issue(const struct current_event *ev)
{
	struct origin *origin = origin_for(ev);
	struct request request = { key_of(ev), device_of(ev) };
	struct request *earlier = in_flight(ev);

	if (earlier && earlier->is_requeued) {
		earlier->is_requeued = false;
		return;
	}

	struct origin own =
		origin->key == request.key ? *origin : origin_here(ev, EVIDENCE_INFERRED);

	request.record = describe(ev, request.device, own);
	origin->key = origin->key == request.key ? 0 : origin->key;
	if (!machine_declares(ev->machine, "block:block_rq_complete")) {
		counter_add(ev->model, request.device->bytes, ev->ts, request.record.bytes);
		writer_record(ev->model->writer, SERIES_DISK, &request.record.head);
		return;
	}
	request.left = request.record.bytes;
	counter_add(ev->model, request.device->busy, ev->ts, 1);
	request.number = traffic_issue(request.device->traffic, ev->ts,
				       request.record.op == DISK_DISCARD ? 0 : request.record.bytes,
				       own.owner);
	put_in(ev, g_memdup2(&request, sizeof request));
}

static struct completion completion_of(const struct device *device,
				       const struct disk_record *record, int64_t ts)
{
	return (struct completion){ ts,
				    record->sector,
				    record->bytes,
				    (enum disk_op)record->op,
				    device->text,
				    device->traffic,
				    record->head.ts,
				    (uint32_t)record->head.thread,
				    (uint32_t)record->path };
}

static void note_completion(const struct current_event *ev, const struct device *device,
			    const struct disk_record *own, const struct request *request)
{
	struct completion *done = cpu_state(ev->cpu, &disk_tracker);
	bool is_same = request && request->left >= own->bytes;

	*done = completion_of(device, is_same ? &request->record : own, ev->ts);
	done->op = (enum disk_op)own->op;
	done->issued = is_same ? done->issued : NONE;
	done->is_readahead = is_readahead(ev->event, get_field(ev, RWBS));
}

static void on_complete(const struct current_event *ev)
{
	struct device *device = device_of(ev);
	struct request *request = in_flight(ev);
	struct disk_record own = describe(
		ev, device, (struct origin){ .insert_ts = NONE, .evidence = EVIDENCE_UNKNOWN });

	own.error = get_int(ev, ERROR, 0);
	irq_note_work(ev, WAKE_DISK, 0);
	if (ev->cpu)
		note_completion(ev, device, &own, request);
	counter_add(ev->model, device->bytes, ev->ts, own.op == DISK_DISCARD ? 0 : own.bytes);
	if (request)
		take_out(disks_of(ev->machine), request);
	if (request && own.bytes && own.bytes < request->left) {
		/* The rest of it is completed under the number of its first sector. */
		request->left -= own.bytes;
		request->key = key_at(ev, wrapping_add(own.sector, own.bytes / SECTOR_BYTES));
		put_in(ev, request);
		return;
	}
	if (request && request->left == own.bytes) {
		request->record.head.dur = ev->ts - request->record.head.ts;
		request->record.error = own.error;
	} else if (own.bytes) {
		/* An error with no duration marks a completion whose issue was not seen. */
		writer_record(ev->model->writer, SERIES_DISK, &own.head);
	}
	if (request)
		retire(ev->model, request, ev->ts);
	g_free(request);
}

const struct completion *disk_ending(const struct wait_end *end)
{
	const struct cpu *cpu = end->waker.source == WAKE_DISK ? end->ev->cpu : NULL;
	const struct completion *done = cpu ? disk_last_completion(cpu) : NULL;

	return done && done->disk && end->ts - done->ts < COMPLETION_TAIL ? done : NULL;
}

/* The request that last ended a wait of the thread's. */
static struct completion *awaited_by(const struct thread *thread)
{
	return thread_state(thread, &disk_tracker);
}

static void await_own_request(const struct wait_end *end)
{
	struct completion *oldest = awaited_by(end->thread);
	GHashTableIter each;

	*oldest = (struct completion){ 0 };
	g_hash_table_iter_init(&each, disks_of(end->thread->machine)->in_flight);
	for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
		const struct request *request = value;

		if (request->record.head.thread == end->thread->row.id &&
		    (!oldest->disk || request->record.head.ts < oldest->issued))
			*oldest = completion_of(request->device, &request->record, end->ts);
	}
}

static void on_wait_end(struct model *model G_GNUC_UNUSED, struct wait_end *end)
{
	const struct completion *done = disk_ending(end);

	if (done)
		*awaited_by(end->thread) = *done;
	else if (end->is_open)
		await_own_request(end);
	else if (end->by && is_kernel_thread(end->by))
		*awaited_by(end->thread) = *awaited_by(end->by);
}

const struct completion *disk_behind(const struct wait_end *end)
{
	const struct completion *done = awaited_by(end->thread);

	return done->disk && done->ts > end->from && end->ts - done->ts < RELAY_TAIL ? done : NULL;
}

uint32_t disk_name(const struct current_event *ev, struct slice number)
{
	uint32_t text = writer_slice(ev->model->writer, number);
	GHashTableIter each;

	g_hash_table_iter_init(&each, disks_of(ev->machine)->devices);
	for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
		const struct device *device = value;

		if (device->number == text)
			return writer_string(ev->model->writer, device->text);
	}
	return text;
}

static void device_free(void *data)
{
	struct device *device = data;

	g_free(device->traffic);
	g_free(device);
}

/* Writes the requests in flight as ones whose completion was not seen. */
static void abandon(struct model *model, struct machine *machine, int64_t ts)
{
	g_autoptr(GList) requests = g_hash_table_get_values(disks_of(machine)->in_flight);

	g_hash_table_remove_all(disks_of(machine)->in_flight);
	for (const GList *link = requests; link; link = link->next)
		for (struct request *request = link->data, *next; request; request = next) {
			next = request->next;
			request->record.head.dur = open_dur(MAX(ts - request->record.head.ts, 0));
			retire(model, request, ts);
			g_free(request);
		}
}

static void start(struct model *model)
{
	for (guint i = 0; i < model->machines->len; i++) {
		struct disks *disks = disks_of(model->machines->pdata[i]);

		disks->devices = g_hash_table_new_full(NULL, NULL, NULL, device_free);
		disks->in_flight = g_hash_table_new(g_int64_hash, g_int64_equal);
	}
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	GHashTableIter each;

	g_hash_table_iter_init(&each, disks_of(machine)->in_flight);
	for (void *request; g_hash_table_iter_next(&each, NULL, &request);) {
		g_free(((struct request *)request)->next);
		g_free(request);
	}
	g_hash_table_unref(disks_of(machine)->devices);
	g_hash_table_unref(disks_of(machine)->in_flight);
}

static const struct handler handlers[] = {
	{ "block:block_bio_queue", request_fields, on_submit },
	{ "block:block_rq_insert", request_fields, on_insert },
	{ "block:block_rq_issue", request_fields, on_issue, .recorded = RECORDED_DISK },
	{ "block:block_rq_requeue", request_fields, on_requeue },
	{ "block:block_rq_complete", request_fields, on_complete },
	{ "state_dump:block_device", dump_fields, on_dump },
	{ 0 },
};

struct tracker disk_tracker = {
	handlers,
	{ .machine = sizeof(struct disks),
	  .cpu = sizeof(struct completion),
	  .thread = sizeof(struct completion) },
	.waits.states = 1U << STATE_DISK_SLEEPING | 1U << STATE_IDLE,
	.wait_ends = on_wait_end,
	.start = start,
	.forget = abandon,
	.finish = abandon,
	.clear_machine = clear,
};
