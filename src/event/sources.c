#include "event/sources.h"

static void host_free(void *data)
{
	struct host *host = data;

	g_free(host->name);
	g_free(host);
}

static void source_free(void *data)
{
	struct source *source = data;

	g_free(source->path);
	g_free(source->uuid);
	g_free(source->clock_uuid);
	g_free(source->hostname);
	g_free(source->kernel);
	g_free(source->machine);
	g_free(source->tracer);
	g_free(source);
}

static void channel_free(void *data)
{
	struct channel *channel = data;

	g_hash_table_unref(channel->declared);
	g_array_unref(channel->cpus);
	g_free(channel);
}

struct sources *sources_new(void)
{
	struct sources *sources = g_new0(struct sources, 1);

	sources->hosts = g_ptr_array_new_with_free_func(host_free);
	sources->list = g_ptr_array_new_with_free_func(source_free);
	sources->channels = g_ptr_array_new_with_free_func(channel_free);
	sources->classes = g_ptr_array_new_with_free_func((GDestroyNotify)event_class_free);
	sources->warnings = g_ptr_array_new_with_free_func(g_free);
	sources->aliases = g_ptr_array_new_with_free_func(g_free);
	sources->known_sites = g_array_new(FALSE, FALSE, sizeof(struct known_site));
	sources->class_index = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						     (GDestroyNotify)g_bytes_unref, NULL);
	return sources;
}

void sources_free(struct sources *sources)
{
	g_hash_table_unref(sources->class_index);
	g_array_unref(sources->known_sites);
	g_ptr_array_unref(sources->aliases);
	g_ptr_array_unref(sources->warnings);
	g_ptr_array_unref(sources->classes);
	g_ptr_array_unref(sources->channels);
	g_ptr_array_unref(sources->list);
	g_ptr_array_unref(sources->hosts);
	g_free(sources);
}

struct host *sources_add_host(struct sources *sources, const char *name)
{
	struct host *host = g_new0(struct host, 1);

	host->id = sources->hosts->len;
	host->name = g_strdup(name);
	g_ptr_array_add(sources->hosts, host);
	return host;
}

struct source *sources_add_source(struct sources *sources, const char *path)
{
	struct source *source = g_new0(struct source, 1);

	source->id = sources->list->len;
	source->path = g_strdup(path);
	g_ptr_array_add(sources->list, source);
	return source;
}

struct channel *sources_add_channel(struct sources *sources, const struct source *source)
{
	struct channel *channel = g_new0(struct channel, 1);

	channel->id = sources->channels->len;
	channel->source = source;
	channel->declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	channel->cpus = g_array_new(FALSE, FALSE, sizeof(int32_t));
	g_ptr_array_add(sources->channels, channel);
	return channel;
}

const struct event_class *sources_add_class(struct sources *sources, const struct channel *channel,
					    struct event_class *class)
{
	struct bytes encoded = { 0 };

	bytes_varint(&encoded, channel->id);
	event_class_encode(class, &encoded);
	GBytes *key = g_bytes_new_take(encoded.data, encoded.len);
	const struct event_class *known = g_hash_table_lookup(sources->class_index, key);

	if (known) {
		g_bytes_unref(key);
		event_class_free(class);
		return known;
	}
	class->id = sources->classes->len;
	class->channel = channel->id;
	g_ptr_array_add(sources->classes, class);
	g_hash_table_insert(sources->class_index, key, class);
	return class;
}

void sources_warn(struct sources *sources, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(sources->warnings, g_strdup_vprintf(format, args));
	va_end(args);
}
