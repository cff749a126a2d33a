#include "model/io/disk.h"

#include "model/counters.h"
#include "model/io/descriptors.h"
#include "model/sched/irq.h"

#define SECTOR_BYTES 512
#define MINOR_BITS 20

/* Most submissions are merged into others and never named again, so new ones push out old ones. */
#define REMEMBERED 8192

enum {
	RWBS_WRITE = 1,
	RWBS_DISCARD = 2,
	RWBS_READ = 4
};

/* What is known of a request before it is issued. */
struct origin {
	uint64_t key;
	int64_t insert_ts, path;
	uint32_t thread;
	enum evidence evidence;
};

struct device {
	uint32_t number, name; /* as strings: "8:0" and "sda" */
	const char *text;      /* the better of those, interned */
	struct counter *busy, *bytes;
};

struct request {
	uint64_t key;
	struct device *device;
	struct disk_record record;
};

struct disks {
	GHashTable *devices, *in_flight;
	struct origin origins[REMEMBERED];
};

static struct disks *disks_of(struct machine *machine)
{
	if (!machine->disks) {
		machine->disks = g_new0(struct disks, 1);
		machine->disks->devices = g_hash_table_new_full(NULL, NULL, NULL, g_free);
		machine->disks->in_flight =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
	}
	return machine->disks;
}

void disks_free(struct disks *disks)
{
	if (!disks)
		return;
	g_hash_table_unref(disks->devices);
	g_hash_table_unref(disks->in_flight);
	g_free(disks);
}

static struct device *device_of(const struct moment *m)
{
	uint32_t number = (uint32_t)get_int(m, F_DEVICE, 0);
	struct device *device =
		g_hash_table_lookup(disks_of(m->machine)->devices, GUINT_TO_POINTER(number));

	if (!device) {
		device = g_new0(struct device, 1);
		g_autofree char *text = g_strdup_printf("%u:%u", number >> MINOR_BITS,
							number & ((1U << MINOR_BITS) - 1));

		device->number = writer_string(m->model->writer, text);
		device->text = g_intern_string(text);
		g_hash_table_insert(m->machine->disks->devices, GUINT_TO_POINTER(number), device);
	}
	return device;
}

static void name_lanes(struct device *device)
{
	if (device->busy)
		device->busy->row.subject = device->bytes->row.subject =
			device->name ? device->name : device->number;
}

void disk_on_dump(const struct moment *m)
{
	struct device *device = device_of(m);

	g_autofree char *text = g_strndup(get_text(m, F_NAME).text, get_text(m, F_NAME).len);

	device->name = writer_string(m->model->writer, text);
	device->text = g_intern_string(text);
	name_lanes(device);
}

/* A flush has no sectors, and its two events disagree on where they would be. */
static uint64_t key_of(const struct moment *m)
{
	return hash_step(hash_step(1, (uint64_t)get_int(m, F_DEVICE, 0)),
			 get_int(m, F_SIZE, 0) ? (uint64_t)get_int(m, F_NUMBER, 0) : UINT64_MAX);
}

/* Only direct I/O is sure to be for the file of the call that submits it. */
static struct origin origin_here(const struct moment *m, enum evidence evidence)
{
	struct origin origin = { key_of(m), NONE, .evidence = EVIDENCE_UNKNOWN };

	if (!is_task(m->thread) || (m->cpu && m->cpu->depth))
		return origin;
	const struct file_use *use = &m->thread->call.use;

	origin.thread = thread_id(m->thread);
	origin.evidence = evidence;
	if (m->thread->in_call && use->how && use->name &&
	    (!use->file || use->file->type == FILE_PLAIN)) {
		origin.path = use->name;
		origin.evidence = use->file && use->file->is_direct ? evidence : EVIDENCE_INFERRED;
	}
	return origin;
}

static struct origin *origin_for(const struct moment *m)
{
	return &disks_of(m->machine)->origins[key_of(m) % REMEMBERED];
}

void disk_on_submit(const struct moment *m)
{
	*origin_for(m) = origin_here(m, EVIDENCE_SEEN);
}

void disk_on_insert(const struct moment *m)
{
	struct origin *origin = origin_for(m);

	if (origin->key != key_of(m))
		*origin = origin_here(m, EVIDENCE_INFERRED);
	origin->insert_ts = m->ts;
}

static struct disk_record describe(const struct moment *m, struct device *device,
				   struct origin origin)
{
	int64_t rwbs = get_int(m, F_FLAGS, 0), sectors = (uint32_t)get_int(m, F_SIZE, 0);
	enum disk_op op = rwbs & RWBS_DISCARD ? DISK_DISCARD
			  : rwbs & RWBS_WRITE ? DISK_WRITE
			  : rwbs & RWBS_READ  ? DISK_READ
					      : DISK_OTHER;

	if (!device->busy) {
		device->busy = counter_new(m->model, m->machine, COUNTER_BUSY, "busy");
		device->bytes = counter_new(m->model, m->machine, COUNTER_BYTES, "I/O");
		name_lanes(device);
	}
	return (struct disk_record){
		.head = { m->ts, INSTANT, origin.thread, 0 },
		.queued = origin.insert_ts == NONE ? NONE : m->ts - origin.insert_ts,
		.device = device->number,
		.counter = device->busy->row.id,
		.op = sectors ? op : DISK_FLUSH,
		.sector = sectors ? get_int(m, F_NUMBER, 0) : NONE,
		.bytes = sectors * SECTOR_BYTES,
		.error = NONE,
		.path = origin.path,
		.evidence = origin.evidence,
	};
}

static void retire(struct model *model, struct request *request, int64_t ts)
{
	counter_add(model, request->device->busy, ts, -1);
	writer_record(model->writer, SERIES_DISK, &request->record.head);
}

void disk_on_issue(const struct moment *m)
{
	struct origin *origin = origin_for(m);
	struct request request = { key_of(m), device_of(m) };
	struct request *earlier = g_hash_table_lookup(m->machine->disks->in_flight, &request.key);

	request.record =
		describe(m, request.device,
			 origin->key == request.key ? *origin : origin_here(m, EVIDENCE_INFERRED));
	origin->key = origin->key == request.key ? 0 : origin->key;
	if (!m->machine->declares[EVENT_DISK_COMPLETE]) {
		counter_add(m->model, request.device->bytes, m->ts, request.record.bytes);
		writer_record(m->model->writer, SERIES_DISK, &request.record.head);
		return;
	}
	if (earlier)
		retire(m->model, earlier, m->ts);
	counter_add(m->model, request.device->busy, m->ts, 1);
	struct request *kept = g_memdup2(&request, sizeof request);

	g_hash_table_replace(m->machine->disks->in_flight, &kept->key, kept);
}

void disk_on_complete(const struct moment *m)
{
	uint64_t key = key_of(m);
	struct device *device = device_of(m);
	struct request *request = g_hash_table_lookup(m->machine->disks->in_flight, &key);
	struct disk_record own = describe(
		m, device, (struct origin){ .insert_ts = NONE, .evidence = EVIDENCE_UNKNOWN });

	own.error = get_int(m, F_RESULT, 0);
	irq_note_work(m, WAKE_DISK, 0);
	if (m->cpu)
		m->cpu->completion = (struct completion){ m->ts, own.sector, own.bytes,
							  (enum disk_op)own.op, device->text };
	counter_add(m->model, device->bytes, m->ts, own.op == DISK_DISCARD ? 0 : own.bytes);
	if (request && request->record.bytes == own.bytes) {
		request->record.head.dur = m->ts - request->record.head.ts;
		request->record.error = own.error;
	} else if (own.bytes) {
		/* An error with no duration marks a completion whose issue was not seen. */
		writer_record(m->model->writer, SERIES_DISK, &own.head);
	}
	if (request) {
		retire(m->model, request, m->ts);
		g_hash_table_remove(m->machine->disks->in_flight, &key);
	}
}

void disks_abandon(struct model *model, struct machine *machine, int64_t ts)
{
	g_autoptr(GList) requests =
		machine->disks ? g_hash_table_get_values(machine->disks->in_flight) : NULL;

	for (const GList *link = requests; link; link = link->next) {
		struct request *request = link->data;

		request->record.head.dur = open_dur(MAX(ts - request->record.head.ts, 0));
		retire(model, request, ts);
	}
	if (requests)
		g_hash_table_remove_all(machine->disks->in_flight);
}
