#include "model/sites.h"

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
	struct intmap named;   /* the kernel's, and those that have only a name */
	GHashTable *functions; /* see site_function() */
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

static struct sites *sites_of(const struct model *model)
{
	return model_state(model, &sites_tracker);
}

/* A table of struct space by process_key(), or NULL. */
static GHashTable **spaces_of(const struct machine *machine)
{
	return machine_state(machine, &sites_tracker);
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
static struct space *space_for(const struct current_event *ev, void *key)
{
	GHashTable **spaces = spaces_of(ev->machine);

	if (!*spaces)
		*spaces = g_hash_table_new_full(NULL, NULL, NULL, space_unref);

	struct space *space = g_hash_table_lookup(*spaces, key);

	if (space)
		return space;
	if (is_task(ev->thread) && ev->thread->row.flags & THREAD_FORKED &&
	    !ev->thread->has_executed)
		space = g_hash_table_lookup(*spaces,
					    GINT_TO_POINTER((int32_t)ev->thread->row.ppid));
	space = space ? g_rc_box_acquire(space) : space_new(ev);
	g_hash_table_insert(*spaces, key, space);
	return space;
}

static struct space *space_of(const struct current_event *ev)
{
	return space_for(ev, process_key(ev));
}

static void on_life(struct model *model G_GNUC_UNUSED, struct thread *thread, enum life_event event,
		    int64_t ts G_GNUC_UNUSED)
{
	GHashTable *spaces = *spaces_of(thread->machine);

	if ((event == LIFE_EXEC || event == LIFE_EXIT) && spaces &&
	    thread->row.pid == thread->row.tid)
		g_hash_table_remove(spaces, GINT_TO_POINTER((int32_t)thread->row.pid));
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

/*
 * A store that is indexed again has lost its binaries, but still has the names that they gave. They
 * are matched by id, so the same events must always create the same sites in the same order.
 */
static const struct known_site *known_site(const struct model *model, uint32_t id, unsigned flags)
{
	const GArray *known = model->sources->known_sites;
	const struct known_site *site =
		id <= known->len ? &g_array_index(known, struct known_site, id - 1) : NULL;

	return site && (site->flags & SITE_KERNEL) == (flags & SITE_KERNEL) ? site : NULL;
}

/* Takes the texts of `found`. */
static void write_site(struct model *model, uint32_t id, struct found_symbol found,
		       const char *module, unsigned flags)
{
	const struct known_site *older = found.is_named ? NULL : known_site(model, id, flags);
	struct known_site site = { found.name, found.place, module,
				   flags | (found.is_named ? SITE_NAMED : 0) |
					   (found.is_tracer ? SITE_TRACER : 0) };

	site = older && older->flags & SITE_NAMED ? *older : site;
	writer_row(model->writer, ROWS_SITES,
		   &(struct site_row){ id, writer_string(model->writer, site.name),
				       writer_string(model->writer, site.place),
				       writer_string(model->writer, site.module), site.flags });

	if (flags & SITE_KERNEL && site.flags & SITE_NAMED)
		g_hash_table_insert(sites_of(model)->functions, GUINT_TO_POINTER(id),
				    (void *)g_intern_string(site.name));
	g_free(found.name);
	g_free(found.place);
}

const char *site_function(const struct model *model, uint32_t site)
{
	return g_hash_table_lookup(sites_of(model)->functions, GUINT_TO_POINTER(site));
}

char *kernel_function_at(const struct current_event *ev, uint64_t address)
{
	struct found_symbol found = symbols_in_kernel(
		ev->model->symbols, ev->binding->channel->source->path, address, false);

	g_free(found.place);
	if (!found.is_named)
		g_clear_pointer(&found.name, g_free);
	return found.name;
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

/* Writes every site's row, as well as it can be named so far. */
static void name_sites(struct model *model)
{
	GArray *unnamed = sites_of(model)->unnamed;
	guint kept = 0;

	for (guint i = 0; i < unnamed->len; i++) {
		struct unnamed site = g_array_index(unnamed, struct unnamed, i);

		if (name_site(model, &site) || unnamed->len - i > MAX_WAITING / 2)
			space_unref(site.space);
		else
			g_array_index(unnamed, struct unnamed, kept++) = site;
	}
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
		name_sites(ev->model);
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

uint32_t site_of_frame(struct model *model, struct slice line, bool *is_kernel)
{
	struct sites *sites = sites_of(model);
	const char *tab = memrchr(line.text, '\t', line.len);
	size_t len = tab ? (size_t)(tab - line.text) : line.len;
	struct slice module = { line.text + len + (tab != NULL), line.len - len - (tab != NULL) };
	uint64_t key = hash_bytes(UINT32_MAX, line.text, line.len);
	uint32_t id = (uint32_t)intmap_get(&sites->named, key);

	*is_kernel = slice_is(module, KERNEL_MODULE);
	if (id)
		return id;

	char *name = g_strndup(line.text, len);
	bool is_named = !g_str_has_prefix(name, "0x") && !strstr(name, "+0x");

	intmap_set(&sites->named, key, id = ++sites->count);
	write_site(model, id,
		   (struct found_symbol){ name, NULL, is_named,
					  *is_kernel && is_tracing_function(name) },
		   module.len && !*is_kernel ? slice_intern(module) : NULL,
		   *is_kernel ? SITE_KERNEL : 0);
	return id;
}

enum {
	BASE,
	SIZE,
	PATH,
	IS_PIC,
	HAS_BUILD_ID,
	PID,
	BUILD_ID = SIZE
};

static const struct field_spec module_fields[] = {
	[BASE] = { "baddr" },
	[SIZE] = { "memsz" },
	[PATH] = { "path sopath", AS_TEXT },
	[IS_PIC] = { "?is_pic" },
	[HAS_BUILD_ID] = { "?has_build_id" },
	[PID] = { "?pid" },
	{ 0 },
};
static const struct field_spec build_id_fields[] = {
	[BASE] = { "baddr" }, [BUILD_ID] = { "build_id", AS_INTS }, { 0 }
};
static const struct field_spec unload_fields[] = { [BASE] = { "baddr" }, { 0 } };

static void on_module(const struct current_event *ev)
{
	struct space *space = get_field(ev, PID)
				      ? space_for(ev, GINT_TO_POINTER((int32_t)get_int(ev, PID, 0)))
				      : space_of(ev);
	g_autofree char *path = slice_dup(get_text(ev, PATH));
	int64_t has_build_id = get_int(ev, HAS_BUILD_ID, NONE);
	struct mapping mapping = { { g_intern_string(path), has_build_id ? NULL : "",
				     (uint64_t)get_int(ev, BASE, 0), (uint64_t)get_int(ev, SIZE, 0),
				     get_int(ev, IS_PIC, 1), is_local(ev) },
				   has_build_id > 0 };
	struct mapping *known = mapping_at(space, mapping.module.base);

	/* Two providers report each dlopen. */
	if (mapping.module.size &&
	    !(known && known->module.base == mapping.module.base &&
	      known->module.path == mapping.module.path && known->module.size))
		g_array_append_val(space->mappings, mapping);
}

static void on_build_id(const struct current_event *ev)
{
	struct mapping *mapping = mapping_at(space_of(ev), (uint64_t)get_int(ev, BASE, 0));
	g_autoptr(GString) hex = g_string_new(NULL);

	if (!mapping || !mapping->module.size)
		return;
	for (int64_t i = 0; get_element(ev, BUILD_ID, i) != NONE; i++)
		g_string_append_printf(hex, "%02x", (uint8_t)get_element(ev, BUILD_ID, i));
	mapping->module.build_id = g_intern_string(hex->str);
	mapping->awaits_build_id = false;
}

/* Sites that wait keep the old space, and the addresses are free to mean something else. */
static struct space *space_without(const struct current_event *ev, const struct mapping *gone)
{
	const struct space *old = space_of(ev);
	struct space *space = space_new(ev);

	space->has_dump = old->has_dump;
	for (const struct mapping *mapping = (const void *)old->mappings->data;
	     mapping < &g_array_index(old->mappings, struct mapping, old->mappings->len); mapping++)
		if (mapping != gone && mapping->module.size)
			g_array_append_vals(space->mappings, mapping, 1);
	g_hash_table_insert(*spaces_of(ev->machine), process_key(ev), space);
	return space;
}

static void on_unload(const struct current_event *ev)
{
	const struct mapping *gone = mapping_at(space_of(ev), (uint64_t)get_int(ev, BASE, 0));

	if (gone && gone->module.size)
		space_without(ev, gone);
}

static void add_map(const struct current_event *ev, struct module module)
{
	struct space *space = space_of(ev);
	const struct mapping *known = mapping_at(space, module.base);

	if (known && known->module.size) {
		if (known->module.base == module.base && known->module.size == module.size &&
		    known->module.path == module.path)
			return;
		space = space_without(ev, known);
	}
	g_array_append_vals(space->mappings, &(struct mapping){ module }, 1);
}

void sites_on_maps(const struct current_event *ev)
{
	g_autofree char *text = slice_dup(event_text(ev->event, ev->binding->contexts.maps));
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) words = g_strsplit(*line, " ", 5);

		if (g_strv_length(words) == 5 && g_ascii_strtoull(words[1], NULL, 16))
			add_map(ev,
				(struct module){ .path = g_intern_string(words[4]),
						 .build_id = *words[3] == '-'
								     ? NULL
								     : g_intern_string(words[3]),
						 .base = g_ascii_strtoull(words[0], NULL, 16),
						 .size = g_ascii_strtoull(words[1], NULL, 16),
						 .is_pic = true,
						 .is_local = is_local(ev),
						 .is_segment = true,
						 .offset = g_ascii_strtoull(words[2], NULL, 16) });
	}
}

/* A second dump of one process follows an exec, or a fork. */
static void on_dump_start(const struct current_event *ev)
{
	struct space *space = space_of(ev);

	if (space->has_dump) {
		space = space_new(ev);
		g_hash_table_insert(*spaces_of(ev->machine), process_key(ev), space);
	}
	space->has_dump = true;
}

static void start(struct model *model)
{
	sites_of(model)->unnamed = g_array_new(FALSE, FALSE, sizeof(struct unnamed));
	sites_of(model)->functions = g_hash_table_new(NULL, NULL);
}

static void save(struct model *model, struct trace_row *trace G_GNUC_UNUSED)
{
	name_sites(model);
}

static void clear_machine(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	g_clear_pointer(spaces_of(machine), g_hash_table_unref);
}

static void clear(struct model *model)
{
	struct sites *sites = sites_of(model);

	for (guint i = 0; i < sites->unnamed->len; i++)
		space_unref(g_array_index(sites->unnamed, struct unnamed, i).space);
	g_array_unref(sites->unnamed);
	intmap_clear(&sites->named);
	g_hash_table_unref(sites->functions);
}

static const struct handler handlers[] = {
	{ "user:module", module_fields, on_module },
	{ "state_dump:mapping", module_fields, on_module },
	{ "user:build_id", build_id_fields, on_build_id },
	{ "user:unload", unload_fields, on_unload },
	{ "user:dump_start", NULL, on_dump_start },
	{ 0 },
};

struct tracker sites_tracker = {
	handlers,       { .model = sizeof(struct sites), .machine = sizeof(GHashTable *) },
	.start = start, .life = on_life,
	.save = save,   .clear_machine = clear_machine,
	.clear = clear,
};
