#include "index/session.h"

#include "base/error.h"
#include "base/paths.h"
#include "index/replay.h"
#include "store/schema.h"
#include "store/store.h"

#include <sys/stat.h>
#include <unistd.h>

/* A trace of fewer windows than this is indexed whole in about a second. */
#define LEAST_WINDOWS 8

static bool check_version(const char *path, uint32_t version, GError **error)
{
	return version <= STORE_VERSION ||
	       fail(error, ERROR_FAILED,
		    "%s: the store was written by a newer ttop (format %u, not %d); "
		    "upgrade ttop, or index the trace again",
		    path, version, STORE_VERSION);
}

static bool open_saved_store(struct session *session, const char *path, uint32_t version,
			     GError **error)
{
	session->path = g_strdup(path);
	session->hold = cache_hold(path);
	if (!check_version(path, version, error))
		return false;
	struct store *store = store_open(path, NULL, error);
	bool is_whole = store && store->catalog->trace.complete;

	store_close(store);
	return is_whole || fail(error, ERROR_FAILED,
				"%s: the store is only half built; index the trace again", path);
}

static bool take_trace_row(void *trace, enum row_kind kind G_GNUC_UNUSED, const int64_t *row)
{
	memcpy(trace, row, sizeof(struct trace_row));
	return true;
}

/* All zeros unless it is a store of this format. Damage elsewhere shows when the store is read. */
static struct trace_row read_trace_row(const char *path)
{
	struct trace_row trace = { 0 };
	uint64_t digest = 0;
	uint32_t version;
	sqlite3 *db;

	if (schema_identify(path, &version) != FILE_STORE || version != STORE_VERSION)
		return trace;
	if (sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK)
		schema_read_rows(db, ROWS_TRACE, take_trace_row, &trace, &digest);
	sqlite3_close(db);
	return trace;
}

static bool is_current(const char *path, int64_t key)
{
	struct trace_row trace = read_trace_row(path);

	return trace.complete && trace.key == key;
}

/* Whether it was built with other causes or floors, so that its events must be indexed again. */
static bool has_other_setup(const char *path, const struct model_setup *setup)
{
	struct trace_row trace = read_trace_row(path);

	return trace.complete && trace.setup != setup->digest && !(trace.recorded & RECORDED_CUT);
}

static bool is_older_store(const struct session *session, const char *real_path)
{
	g_autofree char *older = session->older_store ? realpath(session->older_store, NULL) : NULL;

	return g_strcmp0(older, real_path) == 0;
}

static bool check_chosen_place(const struct session *session, const char *path, GError **error)
{
	struct stat status;
	uint32_t version = 0;

	if (discovery_contains(session->discovery, session->destination))
		return fail(error, ERROR_FAILED,
			    "%s: ttop never writes inside a trace; choose another --store", path);
	if (is_older_store(session, session->destination))
		return fail(error, ERROR_FAILED,
			    "%s: that is the store to be indexed again; choose another --store",
			    path);
	if (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && !status.st_size))
		return true;
	if (schema_identify(path, &version) != FILE_STORE)
		return fail(error, ERROR_FAILED,
			    "%s: not a ttop store, so it is left as it is; choose another --store",
			    path);
	return check_version(path, version, error);
}

/* A changed trace replaces its old store, so the name leaves out what the key has. */
static char *place_in_cache(const struct session *session, enum reader_choice reader)
{
	g_autofree char *folder = cache_folder();

	return g_strdup_printf("%s/%016" PRIx64 ".db", folder,
			       hash_step(session->discovery->identity, reader));
}

static bool draft_in_cache(struct session *session, GError **error)
{
	g_autofree char *folder = cache_folder();
	g_autofree char *elsewhere = g_build_filename(g_get_tmp_dir(), "ttop.db", NULL);
	g_autoptr(GError) cause = NULL;

	if (discovery_contains(session->discovery, folder))
		fail(&cause, ERROR_FAILED, "%s: it lies inside the trace", folder);
	else if (g_mkdir_with_parents(folder, 0700) != 0)
		fail_errno(&cause, folder);
	else if ((session->draft = draft_new(session->destination, &cause)))
		return true;
	g_clear_pointer(&session->destination, g_free);
	session->warning = g_strdup_printf("cannot use the cache (%s), so this index is not kept",
					   cause->message);
	session->draft = draft_new(elsewhere, error);
	if (!session->draft)
		g_prefix_error(error, "cannot keep a store in the cache (%s) nor in ",
			       cause->message);
	return session->draft != NULL;
}

static int64_t key_of(const struct discovery *discovery, const struct session_options *options)
{
	/* This machine's zone stands in for one that is not given. */
	const char *const texts[] = { options->files.timezone, options->files.boot_time,
				      options->files.machine,
				      discovery->files->len ? g_getenv("TZ") : NULL,
				      options->files.clock_rate };
	/* A build with more libraries can make more of the same trace. */
	uint64_t key = hash_bytes(hash_step(discovery->fingerprint, options->reader),
				  OPTIONAL_PARTS, sizeof OPTIONAL_PARTS);

	key = hash_step(key, (uint64_t)options->setup->digest);
	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		key = texts[i] ? hash_bytes(hash_step(key, i), texts[i], strlen(texts[i])) : key;
	return (int64_t)(key >> 1);
}

/* Each window reads the logs whole, so they must be small beside it. */
static bool has_only_small_logs(const GPtrArray *files)
{
	int64_t bytes = 0;

	for (guint i = 0; i < files->len; i++) {
		const struct found_file *file = files->pdata[i];
		struct stat status;

		if (!file->format->read_log || stat(file->path, &status) != 0)
			return false;
		bytes += status.st_size;
	}
	return bytes <= provisional_margin() / 2;
}

/* Whether windows may be tried. Only the indexer, which reads the metadata, can tell for sure. */
static bool may_seek(const struct session *session, const struct session_options *options)
{
	return session->discovery->folders->len && has_only_small_logs(session->discovery->files) &&
	       options->reader == READER_AUTO && !options->followed && !options->clocks.offsets &&
	       !options->clocks.vcpus;
}

static bool is_large(const struct discovery *discovery)
{
	int64_t bytes = 0;

	for (guint i = 0; i < discovery->folders->len; i++) {
		const GPtrArray *files =
			((const struct trace_folder *)discovery->folders->pdata[i])->files;

		for (guint j = 0; j < files->len; j++)
			bytes += ((const struct trace_file *)files->pdata[j])->size;
	}
	return bytes >= LEAST_WINDOWS * provisional_margin();
}

static bool open_traces(struct session *session, const struct session_options *options,
			GError **error)
{
	int64_t key = key_of(session->discovery, options);

	session->destination = options->store ? path_follow(options->store, error)
					      : place_in_cache(session, options->reader);
	if (!session->destination ||
	    (options->store && !check_chosen_place(session, options->store, error)))
		return false;
	session->was_reused = !options->rebuild && !session->discovery->is_unbounded &&
			      is_current(session->destination, key);
	if (session->was_reused) {
		session->path = g_strdup(session->destination);
		session->hold = cache_hold(session->path);
		return true;
	}
	if (options->store ? !(session->draft = draft_new(session->destination, error))
			   : !draft_in_cache(session, error))
		return false;
	if (options->pipes && !options->store)
		g_clear_pointer(&session->destination, g_free);

	struct index_order order = {
		.discovery = session->discovery,
		.input = { .reader = options->reader,
			   .scratch = session->draft->scratch,
			   .files = options->files,
			   .is_followed = options->followed != NULL },
		.clocks = options->clocks,
		.setup = options->setup,
		.path = session->draft->path,
		.key = key,
		.followed = session->older_store ? NULL : options->followed,
		.window = may_seek(session, options) ? options->window : NULL,
	};

	order.input.store = session->older_store;
	order.input.replay = session->older_store ? replay_open : NULL;
	session->path = g_strdup(order.path);
	session->child = child_start(order, options->live, error);
	if (session->child && options->wants_preview && may_seek(session, options) &&
	    is_large(session->discovery))
		session->preview = preview_start(order, session->draft->folder, session->child);
	return session->child != NULL;
}

static void add_to_key(struct discovery *discovery, uint64_t seed, char *const *options)
{
	for (; options && *options; options++) {
		seed = hash_bytes(seed, *options, strlen(*options));
		discovery->fingerprint += seed;
		discovery->identity += seed;
	}
}

/* It has no traces, but gives the upgraded store its key and its place in the cache. */
static struct discovery *discover_store(const char *path, GError **error)
{
	g_autofree char *real = realpath(path, NULL);
	struct stat status;

	if (!real || stat(real, &status) != 0) {
		fail_errno(error, path);
		return NULL;
	}
	struct discovery *found = discovery_new();

	found->subject = g_strdup(path);
	found->identity = hash_bytes(0, real, strlen(real));
	found->fingerprint = hash_bytes(found->identity + (uint64_t)status.st_size, &status.st_mtim,
					sizeof status.st_mtim);
	return found;
}

static bool open_sources(struct session *session, const char *const *sources,
			 const struct session_options *options, GError **error)
{
	uint32_t version;

	for (const char *const *source = sources; *source; source++) {
		if (schema_identify(*source, &version) != FILE_STORE)
			continue;
		if (sources[1])
			return fail(error, ERROR_FAILED,
				    "%s: a store cannot be opened together with anything else",
				    *source);
		if (version >= STORE_VERSION && !has_other_setup(*source, options->setup))
			return open_saved_store(session, *source, version, error);
		session->older_store = g_strdup(*source);
	}
	session->discovery = session->older_store ? discover_store(session->older_store, error)
						  : discover(sources, error);
	struct discovery *found = session->discovery;

	if (!found || (options->sysroot &&
		       !discovery_prefer(found, found->sysroots, options->sysroot, error)))
		return false;
	for (char *const *path = options->listings; path && *path; path++)
		if (!discovery_prefer(found, found->listings, *path, error))
			return false;
	for (guint i = 0; options->pipes && i < options->pipes->len; i++)
		g_ptr_array_add(found->aliases, g_strdup(options->pipes->pdata[i]));
	add_to_key(found, 1, options->clocks.offsets);
	add_to_key(found, 2, options->clocks.vcpus);
	return open_traces(session, options, error);
}

struct session *session_start(const char *const *sources, const struct session_options *options,
			      GError **error)
{
	struct session *session = g_new0(struct session, 1);

	session->hold = -1;
	if (!open_sources(session, sources, options, error))
		g_clear_pointer(&session, session_free);
	return session;
}

bool session_publish(struct session *session, GError **error)
{
	g_clear_pointer(&session->preview, preview_free);
	g_clear_pointer(&session->child, child_free);
	if (!store_settle(session->path, error))
		return false;
	if (read_trace_row(session->path).recorded & RECORDED_PROVISIONAL)
		g_clear_pointer(&session->destination, g_free);
	if (!session->destination)
		return true;
	if (!draft_publish(session->draft, session->destination, error))
		return false;
	g_clear_pointer(&session->draft, draft_free);
	g_free(session->path);
	session->path = g_strdup(session->destination);
	session->hold = cache_hold(session->path);
	cache_trim();
	return true;
}

void session_free(struct session *session)
{
	if (!session)
		return;
	if (session->hold >= 0)
		close(session->hold);
	preview_free(session->preview);
	child_free(session->child);
	draft_free(session->draft);
	discovery_free(session->discovery);
	g_free(session->destination);
	g_free(session->older_store);
	g_free(session->warning);
	g_free(session->path);
	g_free(session);
}
