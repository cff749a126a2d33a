#include "model/sites.h"

#include "model/source_rows.h"
#include "symbols/symbols.h"

#define MAX_WAITING 65536

struct mapping {
	struct module module; /* its texts are interned */
	bool awaits_build_id;
};

/* What one process has mapped. References are counted. */
struct space {
	GArray *mappings;
	struct intmap sites[2]; /* by address, for each use */
	const char *program;
	bool has_dump;
};

struct unnamed {
	struct space *space;
	uint64_t address;
	uint32_t id;
	enum site_use use;
	bool is_written;
};

struct sites {
	uint32_t count;
	struct intmap named; /* the kernel's, and those that have only a name */
	GArray *unnamed;
};

static void space_clear(void *data)
{
	struct space *space = data;

	g_array_unref(space->mappings);
	intmap_clear(&space->sites[0]);
	intmap_clear(&space->sites[1]);
}

static void space_unref(void *space)
{
	g_rc_box_release_full(space, space_clear);
}

static struct sites *sites_of(struct model *model)
{
	if (!model->sites) {
		model->sites = g_new0(struct sites, 1);
		model->sites->unnamed = g_array_new(FALSE, FALSE, sizeof(struct unnamed));
	}
	return model->sites;
}

void sites_free(struct sites *sites)
{
	if (!sites)
		return;
	for (guint i = 0; i < sites->unnamed->len; i++)
		space_unref(g_array_index(sites->unnamed, struct unnamed, i).space);
	g_array_unref(sites->unnamed);
	intmap_clear(&sites->named);
	g_free(sites);
}

static bool is_local(const struct current_event *ev)
{
	return g_strcmp0(ev->binding->channel->source->hostname, g_get_host_name()) == 0;
}

static struct space *space_new(const struct current_event *ev)
{
	struct space *space = g_rc_box_new0(struct space);

	space->mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));
	space->program = is_task(ev->thread) ? ev->thread->program : NULL;
	if (space->program)
		g_array_append_vals(
			space->mappings,
			&(struct mapping){ { space->program, .is_local = is_local(ev) } }, 1);
	return space;
}

/* A child has its parent's mappings, until it runs a program or tells of its own. */
static struct space *space_of(const struct current_event *ev)
{
	struct machine *machine = ev->machine;

	if (!machine->spaces)
		machine->spaces = g_hash_table_new_full(NULL, NULL, NULL, space_unref);

	struct space *space = g_hash_table_lookup(machine->spaces, process_key(ev));

	if (space)
		return space;
	if (is_task(ev->thread) && ev->thread->row.flags & THREAD_FORKED &&
	    !ev->thread->has_executed)
		space = g_hash_table_lookup(machine->spaces,
					    GINT_TO_POINTER((int32_t)ev->thread->row.ppid));
	space = space ? g_rc_box_acquire(space) : space_new(ev);
	g_hash_table_insert(machine->spaces, process_key(ev), space);
	return space;
}

void sites_forget_process(const struct thread *thread)
{
	if (thread->machine->spaces && thread->row.pid == thread->row.tid)
		g_hash_table_remove(thread->machine->spaces,
				    GINT_TO_POINTER((int32_t)thread->row.pid));
}

/* The latest that holds an address; else the program's, whose place is not known; else NULL. */
static struct mapping *mapping_at(const struct space *space, uint64_t address)
{
	for (guint i = space->mappings->len; i--;) {
		struct mapping *mapping = &g_array_index(space->mappings, struct mapping, i);

		if (!mapping->module.size || address - mapping->module.base < mapping->module.size)
			return mapping;
	}
	return NULL;
}

static void write_site(struct model *model, uint32_t id, struct found_symbol found,
		       const char *module, unsigned flags)
{
	struct site_row row = { id, writer_string(model->writer, found.name),
				writer_string(model->writer, found.place),
				writer_string(model->writer, module),
				flags | (found.is_named ? SITE_NAMED : 0) |
					(found.is_tracer ? SITE_TRACER : 0) };

	writer_row(model->writer, ROWS_SITES, &row);
	g_free(found.name);
	g_free(found.place);
}

/* True once nothing more can be learnt of it. */
static bool name_site(struct model *model, struct unnamed *site)
{
	const struct mapping *mapping = mapping_at(site->space, site->address);
	bool is_final = mapping && mapping->module.size && !mapping->awaits_build_id;
	struct module module = mapping ? mapping->module : (struct module){ 0 };

	/* An id that no file has, so that none is trusted meanwhile. */
	module.build_id = mapping && mapping->awaits_build_id ? "-" : module.build_id;
	if (is_final || !site->is_written)
		write_site(model, site->id,
			   symbols_in_process(model->symbols, mapping ? &module : NULL,
					      site->address, site->use == SITE_OF_RETURN),
			   module.size ? module.path : NULL, 0);
	site->is_written = true;
	return is_final;
}

void sites_save(struct model *model)
{
	GArray *unnamed = model->sites ? model->sites->unnamed : NULL;
	guint kept = 0;

	for (guint i = 0; unnamed && i < unnamed->len; i++) {
		struct unnamed site = g_array_index(unnamed, struct unnamed, i);

		if (name_site(model, &site) || unnamed->len - i > MAX_WAITING / 2)
			space_unref(site.space);
		else
			g_array_index(unnamed, struct unnamed, kept++) = site;
	}
	if (unnamed)
		g_array_set_size(unnamed, kept);
}

uint32_t site_in_process(const struct current_event *ev, uint64_t address, enum site_use use)
{
	struct space *space = space_of(ev);
	struct sites *sites = sites_of(ev->model);
	uint32_t id = (uint32_t)intmap_get(&space->sites[use], address);

	if (id)
		return id;
	if (sites->unnamed->len == MAX_WAITING)
		sites_save(ev->model);
	intmap_set(&space->sites[use], address, id = ++sites->count);
	g_array_append_vals(sites->unnamed,
			    &(struct unnamed){ g_rc_box_acquire(space), address, id, use }, 1);
	return id;
}

uint32_t site_in_kernel(const struct current_event *ev, uint64_t address, enum site_use use)
{
	struct sites *sites = sites_of(ev->model);
	uint64_t key = hash_step(hash_step(ev->machine->host->id + 1, use), address);
	uint32_t id = (uint32_t)intmap_get(&sites->named, key);

	if (!id) {
		intmap_set(&sites->named, key, id = ++sites->count);
		write_site(ev->model, id,
			   symbols_in_kernel(ev->model->symbols, ev->binding->channel->source->path,
					     address, use == SITE_OF_RETURN),
			   NULL, SITE_KERNEL);
	}
	return id;
}

uint32_t site_by_name(struct model *model, struct slice name, unsigned flags)
{
	struct sites *sites = sites_of(model);
	uint64_t key = hash_bytes(flags, name.text, name.len);
	uint32_t id = (uint32_t)intmap_get(&sites->named, key);

	if (!id) {
		intmap_set(&sites->named, key, id = ++sites->count);
		write_site(model, id,
			   (struct found_symbol){ g_strndup(name.text, name.len), NULL, true },
			   NULL, flags);
	}
	return id;
}

void sites_on_module(const struct current_event *ev)
{
	struct space *space = space_of(ev);
	g_autofree char *path = g_strndup(get_text(ev, F_NAME).text, get_text(ev, F_NAME).len);
	int64_t has_build_id = get_int(ev, F_STATE, NONE);
	struct mapping mapping = { { g_intern_string(path), has_build_id ? NULL : "",
				     (uint64_t)get_int(ev, F_ADDRESS, 0),
				     (uint64_t)get_int(ev, F_SIZE, 0), get_int(ev, F_FLAGS, 1),
				     is_local(ev) },
				   has_build_id > 0 };
	struct mapping *known = mapping_at(space, mapping.module.base);

	/* Two providers report each dlopen. */
	if (mapping.module.size &&
	    !(known && known->module.base == mapping.module.base &&
	      known->module.path == mapping.module.path && known->module.size))
		g_array_append_val(space->mappings, mapping);
}

void sites_on_build_id(const struct current_event *ev)
{
	struct mapping *mapping = mapping_at(space_of(ev), (uint64_t)get_int(ev, F_ADDRESS, 0));
	g_autoptr(GString) hex = g_string_new(NULL);

	if (!mapping || !mapping->module.size)
		return;
	for (int64_t i = 0; get_element(ev, i) != NONE; i++)
		g_string_append_printf(hex, "%02x", (uint8_t)get_element(ev, i));
	mapping->module.build_id = g_intern_string(hex->str);
	mapping->awaits_build_id = false;
}

/* Sites that wait keep the old space, and the addresses are free to mean something else. */
void sites_on_unload(const struct current_event *ev)
{
	const struct space *old = space_of(ev);
	const struct mapping *gone = mapping_at(old, (uint64_t)get_int(ev, F_ADDRESS, 0));

	if (!gone || !gone->module.size)
		return;

	struct space *space = space_new(ev);

	space->has_dump = old->has_dump;
	for (const struct mapping *mapping = (const void *)old->mappings->data;
	     mapping < &g_array_index(old->mappings, struct mapping, old->mappings->len); mapping++)
		if (mapping != gone && mapping->module.size)
			g_array_append_vals(space->mappings, mapping, 1);
	g_hash_table_insert(ev->machine->spaces, process_key(ev), space);
}

/* A second dump of one process follows an exec, or a fork. */
void sites_on_dump_start(const struct current_event *ev)
{
	struct space *space = space_of(ev);

	if (space->has_dump) {
		space = space_new(ev);
		g_hash_table_insert(ev->machine->spaces, process_key(ev), space);
	}
	space->has_dump = true;
}
