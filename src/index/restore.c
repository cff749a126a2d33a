#include "index/restore.h"

static void clock_free(void *data)
{
	struct host_clock *clock = data;

	g_clear_pointer(&clock->vcpus, g_array_unref);
	g_free(clock);
}

static GArray *vcpus_of(const struct catalog *catalog, const struct host_row *host)
{
	GArray *tids = g_array_new(FALSE, FALSE, sizeof(int64_t));
	const struct cpu_row *cpu;

	for (int64_t i = 0; (cpu = catalog_row(catalog, ROWS_CPUS, i)); i++) {
		const struct thread_entry *thread = catalog_thread(catalog, cpu->vcpu);
		int64_t tid = thread ? thread->tid : 0;

		if (thread && cpu->id == cpu_id((uint32_t)host->id, (int32_t)tids->len))
			g_array_append_val(tids, tid);
	}
	return tids;
}

/* The fit is kept, since the stored times have had it applied. */
static struct host_clock *clock_of(const struct catalog *catalog, const struct host_row *host)
{
	struct host_clock *clock = g_new0(struct host_clock, 1);
	bool is_guest =
		host->runs_on >= 0 && (size_t)host->runs_on < catalog_count(catalog, ROWS_HOSTS);

	*clock = (struct host_clock){
		.anchor = wrapping_sub(catalog->trace.start, host->offset),
		.offset = host->offset,
		.drift = (double)host->drift / DRIFT_PARTS,
		.accuracy = host->accuracy,
		.group = host->accuracy != NONE || host->offset ? 0 : (uint32_t)host->id,
		.packets = host->packets,
		.early_before = host->early_before,
		.early_after = host->early_after,
		.runs_on = is_guest ? (uint32_t)host->runs_on : 0,
		.vcpus = is_guest ? vcpus_of(catalog, host) : NULL,
	};
	return clock;
}

static bool restore_hosts(struct store *store, struct intake *intake)
{
	const struct host_row *row;

	for (int64_t id = 0; (row = catalog_row(store->catalog, ROWS_HOSTS, id)); id++) {
		struct host *host = sources_add_host(intake->sources,
						     store_string_or(store, row->name, "host"));
		struct host_clock *clock = clock_of(store->catalog, row);

		intake_keep(intake, clock, clock_free);
		host->clock = clock;
	}
	return intake->sources->hosts->len > 0;
}

static bool restore_traces(struct store *store, struct sources *sources)
{
	g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
	const struct source_row *row;

	for (int64_t id = 0; (row = catalog_row(store->catalog, ROWS_SOURCES, id)); id++) {
		if (row->host < 0 || row->host >= sources->hosts->len)
			return false;
		struct source *source =
			sources_add_source(sources, store_string_or(store, row->path, ""));

		g_hash_table_add(hosts, sources->hosts->pdata[row->host]);
		source->host = sources->hosts->pdata[row->host];
		source->hostname = g_strdup(source->host->name);
		source->uuid = g_strdup(store_string(store, row->uuid));
		source->kernel = g_strdup(store_string(store, row->kernel));
		source->machine = g_strdup(store_string(store, row->machine));
		source->tracer = g_strdup(store_string(store, row->tracer));
		source->reader = "an older store";
		source->is_kernel = row->is_kernel;
		source->clock_offset = row->clock_offset;
		source->bytes = row->bytes;
	}
	return g_hash_table_size(hosts) == sources->hosts->len;
}

static bool restore_channel(struct store *store, struct sources *sources,
			    const struct channel_row *row)
{
	struct scanner blob;

	if (row->source < 0 || row->source >= sources->list->len ||
	    !store_blob(store, row->blob, &blob))
		return false;
	struct channel *channel = sources_add_channel(sources, sources->list->pdata[row->source]);

	for (uint64_t left = scan_varint(&blob); left && !blob.bad; left--) {
		uint64_t cpu = scan_varint(&blob);

		if (cpu >= MAX_CPUS)
			return false;
		int32_t number = (int32_t)cpu;

		g_array_append_val(channel->cpus, number);
	}
	while (blob.at < blob.end && !blob.bad) {
		struct scanner name = scan_counted(&blob);

		if (!blob.bad)
			g_hash_table_add(
				channel->declared,
				g_strndup((const char *)name.at, (size_t)(name.end - name.at)));
	}
	return !blob.bad;
}

static bool restore_classes(struct store *store, struct sources *sources, GPtrArray *classes)
{
	const struct class_row *row;
	struct scanner blob;

	for (int64_t id = 0; (row = catalog_row(store->catalog, ROWS_CLASSES, id)); id++) {
		if (row->channel < 0 || row->channel >= sources->channels->len ||
		    !store_blob(store, row->blob, &blob))
			return false;
		struct event_class *class =
			event_class_decode(blob.at, (size_t)(blob.end - blob.at));

		if (!class)
			return false;
		g_ptr_array_add(classes,
				(void *)sources_add_class(
					sources, sources->channels->pdata[row->channel], class));
	}
	return true;
}

static void restore_warnings(struct store *store, struct sources *sources)
{
	const struct note_row *note;

	for (int64_t id = 0; (note = catalog_row(store->catalog, ROWS_NOTES, id)); id++)
		if (note->kind == NOTE_WARNING)
			sources_warn(sources, "%s", store_string_or(store, note->text, ""));
}

static void restore_sites(struct store *store, struct sources *sources)
{
	const struct site_row *row;

	for (int64_t id = 1; (row = catalog_site(store->catalog, id)); id++) {
		struct known_site site = { g_intern_string(store_string(store, row->name)) };

		site.place = g_intern_string(store_string(store, row->place));
		site.module = g_intern_string(store_string(store, row->module));
		site.flags = (unsigned)row->flags;
		g_array_append_val(sources->known_sites, site);
	}
}

bool restore_sources(struct store *store, struct intake *intake, GPtrArray *classes)
{
	bool good = restore_hosts(store, intake) && restore_traces(store, intake->sources);
	const struct channel_row *row;

	for (int64_t id = 0; good && (row = catalog_row(store->catalog, ROWS_CHANNELS, id)); id++)
		good = restore_channel(store, intake->sources, row);
	restore_warnings(store, intake->sources);
	restore_sites(store, intake->sources);
	return good && restore_classes(store, intake->sources, classes);
}
