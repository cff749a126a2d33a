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

struct roster *roster_new(void)
{
	struct roster *roster = g_new0(struct roster, 1);

	roster->hosts = g_ptr_array_new_with_free_func(host_free);
	roster->sources = g_ptr_array_new_with_free_func(source_free);
	roster->channels = g_ptr_array_new_with_free_func(channel_free);
	roster->classes = g_ptr_array_new_with_free_func((GDestroyNotify)event_class_free);
	roster->warnings = g_ptr_array_new_with_free_func(g_free);
	roster->aliases = g_ptr_array_new_with_free_func(g_free);
	roster->class_index = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						    (GDestroyNotify)g_bytes_unref, NULL);
	return roster;
}

void roster_free(struct roster *roster)
{
	g_hash_table_unref(roster->class_index);
	g_ptr_array_unref(roster->aliases);
	g_ptr_array_unref(roster->warnings);
	g_ptr_array_unref(roster->classes);
	g_ptr_array_unref(roster->channels);
	g_ptr_array_unref(roster->sources);
	g_ptr_array_unref(roster->hosts);
	g_free(roster);
}

struct host *roster_add_host(struct roster *roster, const char *name)
{
	struct host *host = g_new0(struct host, 1);

	host->id = roster->hosts->len;
	host->name = g_strdup(name);
	g_ptr_array_add(roster->hosts, host);
	return host;
}

struct source *roster_add_source(struct roster *roster, const char *path)
{
	struct source *source = g_new0(struct source, 1);

	source->id = roster->sources->len;
	source->path = g_strdup(path);
	g_ptr_array_add(roster->sources, source);
	return source;
}

struct channel *roster_add_channel(struct roster *roster, const struct source *source)
{
	struct channel *channel = g_new0(struct channel, 1);

	channel->id = roster->channels->len;
	channel->source = source;
	channel->declared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	channel->cpus = g_array_new(FALSE, FALSE, sizeof(int32_t));
	g_ptr_array_add(roster->channels, channel);
	return channel;
}

const struct event_class *roster_add_class(struct roster *roster, const struct channel *channel,
					   struct event_class *class)
{
	struct bytes encoded = { 0 };

	bytes_varint(&encoded, channel->id);
	event_class_encode(class, &encoded);
	GBytes *key = g_bytes_new_take(encoded.data, encoded.len);
	const struct event_class *known = g_hash_table_lookup(roster->class_index, key);

	if (known) {
		g_bytes_unref(key);
		event_class_free(class);
		return known;
	}
	class->id = roster->classes->len;
	class->channel = channel->id;
	g_ptr_array_add(roster->classes, class);
	g_hash_table_insert(roster->class_index, key, class);
	return class;
}

void roster_warn(struct roster *roster, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(roster->warnings, g_strdup_vprintf(format, args));
	va_end(args);
}
