/*
 * A table holds only what the trace has changed. Everything else is looked up in its origin: the
 * descriptors that a process had when the trace began, shared by all that it forks. An origin's
 * files start nameless, and the state dump names them whenever it comes.
 */
#include "model/io/descriptors.h"

#define MAX_FD INT32_MAX
#define CLONE_FILES_FLAG 0x400

struct slot {
	int32_t fd;
	bool is_cloexec;
	struct file *file;
};

struct descriptors {
	int references;
	GArray *slots; /* by fd */
	struct descriptors *origin;
	struct file *cwd;
	struct machine *machine;
	guint last_used; /* a place in `slots`, as a hint */
};

struct machine_files {
	GTree *files;       /* the open ones, by path */
	GHashTable *tables; /* of descriptors, by pid or by address */
};

struct thread_files {
	struct descriptors *table;
	bool is_provisional; /* the table is its own only until its process is known */
};

static struct machine_files *machine_files(const struct machine *machine)
{
	return machine_state(machine, &descriptors_tracker);
}

static struct thread_files *thread_files(const struct thread *thread)
{
	return thread_state(thread, &descriptors_tracker);
}

static int compare_files(const void *a, const void *b)
{
	int order = strcmp(((const struct file *)a)->path, ((const struct file *)b)->path);

	/* A file with no machine is a probe, which comes before all of its path. */
	if (order || !((const struct file *)a)->machine || !((const struct file *)b)->machine)
		return order ? order : ((const struct file *)a)->machine ? 1 : -1;
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

struct file *file_new(struct machine *machine, enum file_type type)
{
	struct file *file = g_new0(struct file, 1);

	*file = (struct file){ .references = 1, .type = type, .machine = machine };
	if (!machine_files(machine)->files)
		machine_files(machine)->files = g_tree_new(compare_files);
	return file;
}

static struct file *file_ref(struct file *file)
{
	if (file)
		file->references++;
	return file;
}

static void forget_path(struct file *file)
{
	if (file->path && file->type == FILE_PLAIN)
		g_tree_remove(machine_files(file->machine)->files, file);
	g_clear_pointer(&file->path, g_free);
}

void file_unref(struct model *model, struct file *file)
{
	while (file && !--file->references) {
		struct file *next = file->same;

		if (file->conversation || file->lock)
			CALL_LISTENERS(model, file_closes, file);
		if (file->socket && file->socket->head.thread) {
			file->socket->head.dur = model->now - file->socket->head.ts;
			file->socket->name = file->name;
			writer_record(model->writer, SERIES_SOCKETS, &file->socket->head);
		}
		forget_path(file);
		g_clear_pointer(&file->in, g_rc_box_release);
		g_clear_pointer(&file->out, g_rc_box_release);
		g_free(file->socket);
		g_free(file->conversation);
		g_free(file);
		file = next;
	}
}

void file_set_path(struct model *model, struct file *file, char *path)
{
	int64_t name = writer_string(model->writer, path);

	if (file->name < 0)
		writer_row(model->writer, ROWS_LATE_NAMES,
			   &(struct late_name_row){ ~file->name, name });
	forget_path(file);
	file->path = path;
	file->name = name;
	if (file->type == FILE_PLAIN)
		g_tree_insert(machine_files(file->machine)->files, file, file);
}

int64_t file_name(struct model *model, struct file *file)
{
	if (G_UNLIKELY(!file->name && !file->path &&
		       machine_declares(file->machine, "state_dump:file"))) {
		int64_t *late_names = model_state(model, &descriptors_tracker);

		file->name = ~(*late_names)++;
		writer_row(model->writer, ROWS_LATE_NAMES,
			   &(struct late_name_row){ ~file->name, 0 });
	}
	return file->name;
}

void files_rename(struct model *model, struct machine *machine, const char *from, const char *to)
{
	g_autoptr(GPtrArray) moved = g_ptr_array_new();
	struct file probe = { .path = (char *)from };
	size_t len = strlen(from);

	for (GTreeNode *node = machine_files(machine)->files
				       ? g_tree_lower_bound(machine_files(machine)->files, &probe)
				       : NULL;
	     node; node = g_tree_node_next(node)) {
		struct file *file = g_tree_node_key(node);

		if (strncmp(file->path, from, len) != 0)
			break;
		if (!file->path[len] || file->path[len] == '/')
			g_ptr_array_add(moved, file);
	}
	for (guint i = 0; i < moved->len; i++)
		file_set_path(model, moved->pdata[i],
			      g_strconcat(to, ((struct file *)moved->pdata[i])->path + len, NULL));
}

static struct descriptors *table_new(struct machine *machine, struct descriptors *origin)
{
	struct descriptors *table = g_new0(struct descriptors, 1);

	*table = (struct descriptors){ 1, g_array_new(FALSE, FALSE, sizeof(struct slot)), origin,
				       NULL, machine };
	return table;
}

static struct descriptors *table_ref(struct descriptors *table)
{
	table->references++;
	return table;
}

static struct slot *slot_at(const struct descriptors *table, guint index)
{
	return &g_array_index(table->slots, struct slot, index);
}

static void descriptors_unref(struct model *model, struct descriptors *table)
{
	if (!table || --table->references)
		return;
	for (guint i = 0; i < table->slots->len; i++)
		file_unref(model, slot_at(table, i)->file);
	g_array_unref(table->slots);
	file_unref(model, table->cwd);
	descriptors_unref(model, table->origin);
	g_free(table);
}

/* NULL if there is no slot for `fd`. *index is where it is, or would be. */
static inline struct slot *find(const struct descriptors *table, int64_t fd, guint *index)
{
	guint low = 0, high = table->slots->len;

	while (low < high) {
		guint middle = (low + high) / 2;

		if (slot_at(table, middle)->fd < fd)
			low = middle + 1;
		else
			high = middle;
	}
	*index = low;
	return low < table->slots->len && slot_at(table, low)->fd == fd ? slot_at(table, low)
									: NULL;
}

void descriptor_set(struct model *model, struct descriptors *table, int64_t fd, struct file *file,
		    bool is_cloexec)
{
	struct slot fresh = { (int32_t)fd, is_cloexec, file };
	guint index;

	if (fd < 0 || fd > MAX_FD)
		return;
	struct slot *slot = find(table, fd, &index);
	struct file *old = slot ? slot->file : NULL;

	file_ref(file);
	if (slot)
		*slot = fresh;
	else
		g_array_insert_val(table->slots, index, fresh);
	file_unref(model, old);
}

struct file *descriptor_get(struct model *model, struct descriptors *table, int64_t fd)
{
	guint index;

	if (fd < 0 || fd > MAX_FD)
		return NULL;
	/* A thread mostly uses the descriptor that it used last. */
	if (table->last_used < table->slots->len && slot_at(table, table->last_used)->fd == fd)
		return slot_at(table, table->last_used)->file;

	const struct slot *slot = find(table, fd, &table->last_used);

	if (slot || (slot = find(table->origin, fd, &index)))
		return slot->file;
	struct file *file = file_new(table->machine, FILE_PLAIN);

	descriptor_set(model, table->origin, fd, file, false);
	file->references--;
	return file;
}

struct file *descriptor_from_start(struct model *model, struct descriptors *table, int64_t fd)
{
	guint index;
	const struct slot *slot = find(table, fd, &index);

	return slot && (!slot->file || slot->file->path) ? NULL : descriptor_get(model, table, fd);
}

void descriptors_close(struct model *model, struct descriptors *table, int64_t first, int64_t last,
		       enum closing how)
{
	for (guint i = 0, index; i < table->origin->slots->len; i++) {
		struct slot slot = *slot_at(table->origin, i);

		if (slot.fd >= first && slot.fd <= last &&
		    (how != CLOSE_CLOEXEC || slot.file->is_cloexec) &&
		    !find(table, slot.fd, &index))
			descriptor_set(model, table, slot.fd, slot.file, true);
	}
	for (guint i = 0; i < table->slots->len; i++) {
		struct slot *slot = slot_at(table, i);

		if (slot->fd < first || slot->fd > last ||
		    (how == CLOSE_CLOEXEC && !slot->is_cloexec))
			continue;
		slot->is_cloexec = how == CLOSE_MARK;
		if (how != CLOSE_MARK)
			file_unref(model, g_steal_pointer(&slot->file));
	}
}

struct descriptors *descriptors_for_key(struct machine *machine, int64_t key)
{
	if (!machine_files(machine)->tables)
		machine_files(machine)->tables =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	struct descriptors *table = g_hash_table_lookup(machine_files(machine)->tables, &key);

	if (!table) {
		table = table_new(machine, table_new(machine, NULL));
		g_hash_table_insert(machine_files(machine)->tables, g_memdup2(&key, sizeof key),
				    table);
	}
	return table;
}

/* Two tables were kept apart until it was known that they are one. */
static void merge(struct model *model, struct descriptors *into, const struct descriptors *from)
{
	for (guint i = 0, index; i < from->slots->len; i++) {
		const struct slot *slot = slot_at(from, i);
		const struct slot *own = find(into, slot->fd, &index);

		if (!own || !own->file)
			descriptor_set(model, into, slot->fd, slot->file, slot->is_cloexec);
		else if (into->origin || own->file == slot->file || slot->file->path ||
			 slot->file->references > 1)
			continue;
		else if (own->file->path)
			file_set_path(model, slot->file, g_strdup(own->file->path));
		else if (!slot->file->same) {
			slot->file->same = own->file->same;
			own->file->same = file_ref(slot->file);
		}
	}
	if (!into->cwd)
		into->cwd = file_ref(from->cwd);
	if (into->origin && into->origin != from->origin)
		merge(model, into->origin, from->origin);
}

static void adopt(struct model *model, struct thread *thread, struct descriptors *table)
{
	struct descriptors *old = thread_files(thread)->table;

	thread_files(thread)->table = table_ref(table);
	thread_files(thread)->is_provisional = false;
	if (old && old != table)
		merge(model, table, old);
	descriptors_unref(model, old);
}

struct descriptors *descriptors_of(struct model *model, struct thread *thread)
{
	if (G_LIKELY(thread_files(thread)->table &&
		     (!thread_files(thread)->is_provisional || thread->row.pid == NONE)))
		return thread_files(thread)->table;
	if (thread->row.pid != NONE) {
		adopt(model, thread, descriptors_for_key(thread->machine, thread->row.pid));
	} else {
		thread_files(thread)->table =
			table_new(thread->machine, table_new(thread->machine, NULL));
		thread_files(thread)->is_provisional = true;
	}
	return thread_files(thread)->table;
}

struct descriptors *descriptors_of_process(struct model *model, struct machine *machine,
					   int64_t pid)
{
	struct thread *leader = thread_find_any(machine, pid);

	if (leader && leader->row.flags & THREAD_DEAD)
		return NULL;
	return leader && leader->row.pid == pid ? descriptors_of(model, leader)
						: descriptors_for_key(machine, pid);
}

/* Says that the thread's table is the one with this key. */
static void identify(struct model *model, struct thread *thread, int64_t key)
{
	struct descriptors *own = descriptors_of(model, thread),
			   *known = descriptors_for_key(thread->machine, key);

	/* An address may be used again, so the latest thread to name it decides. */
	if (known->references == 1 && known != own)
		merge(model, own, known);
	g_hash_table_insert(machine_files(thread->machine)->tables, g_memdup2(&key, sizeof key),
			    table_ref(own));
	descriptors_unref(model, known);
}

static struct descriptors *copy(const struct descriptors *table)
{
	struct descriptors *own = table_new(table->machine, table_ref(table->origin));

	g_array_append_vals(own->slots, table->slots->data, table->slots->len);
	for (guint i = 0; i < own->slots->len; i++)
		file_ref(slot_at(own, i)->file);
	own->cwd = file_ref(table->cwd);
	return own;
}

static void on_fork(struct model *model, struct thread *parent, struct thread *child)
{
	struct descriptors *table = descriptors_of(model, parent);
	bool shares = call_kind(parent) == CALL_CLONE && parent->call.flags != NONE
			      ? parent->call.flags & CLONE_FILES_FLAG
			      : child->row.pid != child->row.tid;

	thread_files(child)->table = shares ? table_ref(table) : copy(table);
}

void descriptors_unshare(struct model *model, struct thread *thread)
{
	struct descriptors *shared = descriptors_of(model, thread);

	if (shared->references == 1)
		return;
	thread_files(thread)->table = copy(shared);
	thread_files(thread)->is_provisional = false;
	descriptors_unref(model, shared);
}

struct file *descriptors_cwd(const struct descriptors *table)
{
	return table->cwd;
}

void descriptors_set_cwd(struct model *model, struct descriptors *table, struct file *folder)
{
	struct file *old = table->cwd;

	table->cwd = file_ref(folder);
	file_unref(model, old);
}

static void finish(struct model *model, struct machine *machine, int64_t ts G_GNUC_UNUSED)
{
	g_autoptr(GList) tables = machine_files(machine)->tables
					  ? g_hash_table_get_values(machine_files(machine)->tables)
					  : NULL;

	for (const GList *table = tables; table; table = table->next)
		descriptors_unref(model, table->data);
	g_clear_pointer(&machine_files(machine)->tables, g_hash_table_unref);
}

static void on_life(struct model *model, struct thread *thread, enum life_event event,
		    int64_t ts G_GNUC_UNUSED)
{
	if (event == LIFE_EXEC) {
		descriptors_unshare(model, thread);
		descriptors_close(model, thread_files(thread)->table, 0, MAX_FD, CLOSE_CLOEXEC);
	} else if (event == LIFE_EXIT || event == LIFE_TRACE_ENDS) {
		descriptors_unref(model, g_steal_pointer(&thread_files(thread)->table));
	}
}

enum {
	TID,
	TABLE
};

static const struct field_spec dump_fields[] = {
	[TID] = { "tid" }, [TABLE] = { "?file_table_address" }, { 0 }
};

static void on_dump(const struct current_event *ev)
{
	struct thread *thread = thread_find(ev->machine, get_int(ev, TID, 0));

	if (thread && get_int(ev, TABLE, 0))
		identify(ev->model, thread, get_int(ev, TABLE, 0));
	else if (thread && thread_files(thread)->table)
		descriptors_of(ev->model, thread);
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	g_clear_pointer(&machine_files(machine)->files, g_tree_unref);
}

static const struct handler handlers[] = { { "state_dump:process", dump_fields, on_dump }, { 0 } };

/* Its state in the model is how many late names there are. */
struct tracker descriptors_tracker = {
	handlers,
	{ sizeof(int64_t), sizeof(struct machine_files), .thread = sizeof(struct thread_files) },
	.forks = on_fork,
	.life = on_life,
	.finish = finish,
	.clear_machine = clear,
};
