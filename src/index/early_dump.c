#include "index/early_dump.h"

#include "base/intmap.h"
#include "dialect/names.h"
#include "dialect/state_dump.h"
#include "model/io/disk.h"

#define THREAD_EVENT "state_dump:process"
#define DISK_EVENT "state_dump:block_device"

enum {
	NUMBER,
	NAME,
	PID,
	PPID,
	TYPE
};

static const struct field_spec thread_fields[] = {
	[NUMBER] = { "tid" }, [NAME] = { "name", AS_TEXT }, [PID] = { "pid" },
	[PPID] = { "?ppid" }, [TYPE] = { "?type" },         { 0 },
};
static const struct field_spec disk_fields[] = {
	[NUMBER] = { "dev" }, [NAME] = { "diskname", AS_TEXT }, { 0 }
};

enum class_kind {
	CLASS_UNSEEN,
	CLASS_OTHER,
	CLASS_USERSPACE, /* its stream has no such dump */
	CLASS_THREAD,
	CLASS_DISK
};

struct known_class {
	enum class_kind kind;
	struct bound_fields fields;
};

/* A thread or a disk. */
struct entry {
	int64_t number, pid, ppid;
	const char *name;
	bool is_kernel;
};

struct early_dump {
	GArray *classes; /* of struct known_class, by id */
	GArray *threads, *disks;
	struct intmap places; /* by tid: its place in `threads`, from 1, or CLAIMED */
	GStringChunk *names;
};

#define CLAIMED UINT64_MAX

struct early_dump *early_dump_new(void)
{
	struct early_dump dump = { g_array_new(FALSE, TRUE, sizeof(struct known_class)),
				   g_array_new(FALSE, FALSE, sizeof(struct entry)),
				   g_array_new(FALSE, FALSE, sizeof(struct entry)),
				   .names = g_string_chunk_new(4096) };

	return g_memdup2(&dump, sizeof dump);
}

void early_dump_free(struct early_dump *dump)
{
	g_array_unref(dump->classes);
	g_array_unref(dump->threads);
	g_array_unref(dump->disks);
	intmap_clear(&dump->places);
	g_string_chunk_free(dump->names);
	g_free(dump);
}

static enum class_kind classify(const struct channel *channel, const struct event_class *class,
				struct bound_fields *fields)
{
	struct event_name name = event_name_of(channel->source, class->name, class);

	if (event_name_is(name, THREAD_EVENT) && fields_bind(class, thread_fields, fields))
		return CLASS_THREAD;
	if (event_name_is(name, DISK_EVENT) && fields_bind(class, disk_fields, fields))
		return CLASS_DISK;
	return is_userspace(channel->source) ? CLASS_USERSPACE : CLASS_OTHER;
}

static struct entry entry_of(struct early_dump *dump, const struct event *event,
			     const struct bound_fields *fields)
{
	struct slice name = event_text(event, fields->at[NAME]);

	return (struct entry){
		event_int(event, fields->at[NUMBER], 0),
		event_int(event, fields->at[PID], NONE),
		event_int(event, fields->at[PPID], NONE),
		g_string_chunk_insert_len(dump->names, name.text, (gssize)name.len),
		event_int(event, fields->at[TYPE], DUMP_USER_THREAD) == DUMP_KERNEL_THREAD,
	};
}

bool early_dump_read(void *data, const struct channel *channel, const struct event *event)
{
	struct early_dump *dump = data;

	if (event->class->id >= dump->classes->len)
		g_array_set_size(dump->classes, event->class->id + 1);

	struct known_class *class =
		&g_array_index(dump->classes, struct known_class, event->class->id);

	if (class->kind == CLASS_UNSEEN)
		class->kind = classify(channel, event->class, &class->fields);
	if (class->kind < CLASS_THREAD)
		return class->kind == CLASS_OTHER;

	struct entry entry = entry_of(dump, event, &class->fields);

	g_array_append_val(class->kind == CLASS_DISK ? dump->disks : dump->threads, entry);
	if (class->kind == CLASS_THREAD)
		intmap_set(&dump->places, (uint64_t)entry.number, dump->threads->len);
	return true;
}

bool early_dump_has_threads(const struct early_dump *dump)
{
	return dump->threads->len > 0;
}

void early_dump_describe(struct early_dump *dump, struct model *model, struct thread *thread,
			 struct slice name)
{
	uint64_t place = intmap_get(&dump->places, (uint64_t)thread->row.tid);

	if (!place || place == CLAIMED || !name.len)
		return;

	const struct entry *entry = &g_array_index(dump->threads, struct entry, place - 1);

	intmap_set(&dump->places, (uint64_t)thread->row.tid, CLAIMED);
	if (thread->row.flags & THREAD_FORKED || !slice_is(name, entry->name))
		return;
	thread->row.flags |= entry->is_kernel ? THREAD_KERNEL : 0;
	thread_set_pid(model, thread, entry->pid, EVIDENCE_INFERRED);
	thread->row.ppid = entry->ppid;
	thread->is_dirty = true;
}

void early_dump_name_leader(struct early_dump *dump, struct model *model,
			    const struct thread *member)
{
	struct thread *leader =
		member->row.pid > 0 ? thread_find(member->machine, member->row.pid) : NULL;
	uint64_t place = leader ? intmap_get(&dump->places, (uint64_t)leader->row.tid) : 0;

	if (!place || place == CLAIMED || leader->comm[0] || leader->row.flags & THREAD_FORKED)
		return;

	struct slice name = slice_of(g_array_index(dump->threads, struct entry, place - 1).name);

	thread_rename(model, leader, name);
	early_dump_describe(dump, model, leader, name);
}

void early_dump_name_disks(const struct early_dump *dump, struct model *model,
			   struct machine *machine)
{
	for (guint i = 0; i < dump->disks->len; i++) {
		const struct entry *disk = &g_array_index(dump->disks, struct entry, i);

		disk_set_name(model, machine, disk->number, slice_of(disk->name));
	}
}
