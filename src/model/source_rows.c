#include "model/source_rows.h"

static const char *const anomaly_texts[ANOMALIES] = {
	[ANOMALY_WRONG_PREVIOUS] = "a CPU changed thread without a switch",
	[ANOMALY_TWO_CPUS] = "a thread was on two CPUs",
	[ANOMALY_NOT_WOKEN] = "a waiting thread ran without being woken",
	[ANOMALY_IRQ_EXIT] = "an interrupt's exit had no entry",
	[ANOMALY_IRQ_UNFINISHED] = "an interrupt's entry had no exit",
	[ANOMALY_TID_IN_USE] = "a fork gave a tid that was in use",
};

const struct source *source_rows_main_source(const struct sources *sources, const struct host *host)
{
	const struct source *best = NULL;

	for (guint i = 0; i < sources->list->len; i++) {
		const struct source *source = sources->list->pdata[i];

		if (source->host == host && (!best || (source->is_kernel && !best->is_kernel)))
			best = source;
	}
	g_assert(best);
	return best;
}

static uint32_t write_shown(const struct model *model, const char *text)
{
	g_autofree char *shown = aliases_apply(model->sources->aliases, text);

	return writer_string(model->writer, shown);
}

static void write_source(const struct model *model, const struct source *source)
{
	struct writer *writer = model->writer;
	struct source_row row = {
		.id = source->id,
		.host = source->host->id,
		.path = write_shown(model, source->path),
		.uuid = writer_string(writer, source->uuid),
		.reader = writer_string(writer, source->reader),
		.tracer = writer_string(writer, source->tracer),
		.kernel = writer_string(writer, source->kernel),
		.machine = writer_string(writer, source->machine),
		.is_kernel = source->is_kernel,
		.clock_offset = source->clock_offset,
		.bytes = source->bytes,
	};

	writer_row(writer, ROWS_SOURCES, &row);
}

/* The blob is a count of CPUs, each CPU, and then the declared names, each with its length. */
static void write_channel(struct writer *writer, const struct channel *channel)
{
	g_autoptr(GList) names =
		g_list_sort(g_hash_table_get_keys(channel->declared), (GCompareFunc)strcmp);
	struct bytes blob = { 0 };

	bytes_varint(&blob, channel->cpus->len);
	for (guint i = 0; i < channel->cpus->len; i++)
		bytes_varint(&blob, (uint64_t)g_array_index(channel->cpus, int32_t, i));
	for (const GList *name = names; name; name = name->next)
		bytes_counted(&blob, name->data, strlen(name->data));
	writer_row(writer, ROWS_CHANNELS,
		   &(struct channel_row){ channel->id, channel->source->id,
					  writer_blob(writer, &blob) });
	bytes_clear(&blob);
}

void source_rows_write_sources(struct model *model)
{
	for (guint i = 0; i < model->sources->list->len; i++)
		write_source(model, model->sources->list->pdata[i]);
	for (guint i = 0; i < model->sources->channels->len; i++)
		write_channel(model->writer, model->sources->channels->pdata[i]);
}

struct class_row source_rows_write_class(struct model *model, const struct event_class *class)
{
	const struct channel *channel = model->sources->channels->pdata[class->channel];
	struct bytes blob = { 0 };

	event_class_encode(class, &blob);
	struct class_row row = { class->id,
				 class->channel,
				 channel->source->host->id,
				 writer_string(model->writer, class->name),
				 writer_blob(model->writer, &blob),
				 0 };

	bytes_clear(&blob);
	return row;
}

void source_rows_write_counts(struct model *model)
{
	const GPtrArray *warnings = model->sources->warnings;
	struct note_row note = { .kind = NOTE_WARNING, .count = 1 };

	for (guint i = 0; i < model->bindings->len; i++)
		writer_row(model->writer, ROWS_CLASSES,
			   &((const struct binding *)model->bindings->pdata[i])->row);
	for (guint i = 0; i < warnings->len; i++, note.id++) {
		note.text = write_shown(model, warnings->pdata[i]);
		writer_row(model->writer, ROWS_NOTES, &note);
	}
	note.kind = NOTE_ANOMALY;
	for (size_t i = 0; i < ANOMALIES; i++) {
		if (!model->anomalies[i])
			continue;
		note.text = writer_string(model->writer, anomaly_texts[i]);
		note.count = model->anomalies[i];
		writer_row(model->writer, ROWS_NOTES, &note);
		note.id++;
	}
}

void source_rows_note_clock(struct machine *machine, int64_t start)
{
	const struct host_clock *clock =
		machine->host->clock ? machine->host->clock : &(struct host_clock){ 0 };
	struct host_row *row = &machine->row;

	row->offset = wrapping_sub(clock_correct(clock, wrapping_sub(start, clock->offset)),
				   wrapping_sub(start, clock->offset));
	row->drift = (int64_t)(clock->drift * DRIFT_PARTS);
	row->accuracy = clock->accuracy;
	row->packets = clock->packets;
	row->early_before = clock->early_before;
	row->early_after = clock->early_after;
	row->runs_on = clock->vcpus ? clock->runs_on : NONE;
}
