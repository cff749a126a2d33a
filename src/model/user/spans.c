#include "model/user/spans.h"

#include "model/counters.h"
#include "model/cpus.h"
#include "model/threads.h"
#include "model/user/span_names.h"

#define LANES_OF_OWNER 48
#define MAX_LANES 8192
/* Spans pile up if their end is rare, and the oldest are then given up. */
#define MAX_OPEN 2000

struct open_span {
	struct span_record record;
	uint64_t pair;
	struct span_id ids[MAX_SPAN_IDS];
	const void *process;
	int64_t losses;
	struct counter *lane; /* or NULL */
};

/* A thread, or else a CPU or the machine, with its open spans, oldest first. */
struct owner {
	int64_t key;
	GArray *open;
	struct counter *lanes[LANES_OF_OWNER];
};

struct spans {
	GHashTable *owners;
	int lane_count;
};

struct found {
	struct owner *owner; /* or NULL */
	guint index;
};

enum likeness {
	UNLIKE,
	SAME_KIND,
	SAME_ID
};

static struct spans *spans_of(const struct machine *machine)
{
	return machine_state(machine, &spans_tracker);
}

static struct open_span *span_at(const struct owner *owner, guint index)
{
	return &g_array_index(owner->open, struct open_span, index);
}

static void owner_free(void *owner)
{
	g_array_unref(((struct owner *)owner)->open);
	g_free(owner);
}

static struct owner *owner_of(const struct current_event *ev)
{
	struct spans *spans = spans_of(ev->machine);
	int64_t key = is_task(ev->thread) ? ev->thread->row.id
		      : ev->cpu           ? ~(int64_t)ev->cpu->id
					  : 0;

	if (!spans->owners)
		spans->owners =
			g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, owner_free);

	struct owner *owner = g_hash_table_lookup(spans->owners, &key);

	if (!owner) {
		owner = g_new0(struct owner, 1);
		*owner = (struct owner){ key, g_array_new(FALSE, FALSE, sizeof(struct open_span)) };
		g_hash_table_insert(spans->owners, &owner->key, owner);
	}
	return owner;
}

static void draw(struct model *model, struct counter *lane, int64_t ts, int64_t name)
{
	if (!lane)
		return;
	writer_interval(model->writer, &lane->lane, &lane->now, ts);
	lane->now =
		(struct interval_info){ name ? STATE_USER : STATE_IDLE, .label = (uint32_t)name };
	lane->is_dirty = true;
}

/* The first that is free, so that nested spans lie one below the other. NULL if there is none. */
static struct counter *free_lane(const struct current_event *ev, struct owner *owner)
{
	size_t at = 0;

	while (at < LANES_OF_OWNER && owner->lanes[at] && owner->lanes[at]->now.label)
		at++;
	if (at == LANES_OF_OWNER)
		return NULL;
	if (!owner->lanes[at] && spans_of(ev->machine)->lane_count < MAX_LANES) {
		spans_of(ev->machine)->lane_count++;
		owner->lanes[at] = counter_new(ev->model, ev->machine, COUNTER_SPANS,
					       ev->binding->subject_text);
		owner->lanes[at]->row.thread = MAX(owner->key, 0);
		owner->lanes[at]->row.cpu = owner->key < 0 ? ~owner->key : NO_CPU;
		if (is_task(ev->thread))
			ev->thread->row.flags |= THREAD_SPANS;
	}
	if (owner->lanes[at] && owner->lanes[at]->row.name != ev->binding->subject)
		owner->lanes[at]->row.name = writer_string(ev->model->writer, "spans");
	return owner->lanes[at];
}

/* Unless `has_ended`, its length is not known. */
static void close_span(struct model *model, const struct machine *machine, struct found found,
		       int64_t ts, bool has_ended)
{
	struct open_span *span = span_at(found.owner, found.index);
	struct span_record *record = &span->record;

	record->head.dur = has_ended ? ts - record->head.ts : open_dur(ts - record->head.ts);
	if (span->losses != machine->losses)
		record->evidence = EVIDENCE_UNKNOWN;
	if (found.index + 1 < found.owner->open->len)
		record->flags |= SPAN_OVERLAPS;
	writer_record(model->writer, SERIES_SPANS, &record->head);
	draw(model, span->lane, ts, 0);
	g_array_remove_index(found.owner->open, found.index);
}

static struct open_span span_of(const struct current_event *ev)
{
	const struct span_fields *fields = span_fields_of(ev);
	struct open_span span = { .pair = fields->pair,
				  .process = process_key(ev),
				  .losses = ev->machine->losses };

	for (size_t i = 0; i < MAX_SPAN_IDS; i++)
		span.ids[i] = span_id_of(ev, fields->ids[i]);
	span.record = (struct span_record){
		{ ev->ts, 0, is_task(ev->thread) ? ev->thread->row.id : 0, 0 },
		.event = ev->model->event_count,
		.key = fields->ids[0] && field_is_int(fields->ids[0]) ? (int64_t)span.ids[0].value
								      : NONE,
		.cpu = ev->cpu ? ev->cpu->id : NO_CPU,
		.host = ev->machine->host->id,
		.kind = ev->binding->subject,
		.evidence = is_task(ev->thread) ? EVIDENCE_SEEN : EVIDENCE_INFERRED,
	};
	return span;
}

/* Every id field that both have must agree. */
static enum likeness likeness_of(const struct open_span *a, const struct open_span *b)
{
	enum likeness likeness = a->pair == b->pair ? SAME_KIND : UNLIKE;

	for (size_t i = 0; likeness && i < MAX_SPAN_IDS && a->ids[i].field; i++)
		for (size_t j = 0; likeness && j < MAX_SPAN_IDS; j++)
			if (a->ids[i].field == b->ids[j].field)
				likeness = a->ids[i].value == b->ids[j].value ? SAME_ID : UNLIKE;
	return likeness;
}

static struct found find_innermost(struct owner *owner, const struct open_span *like)
{
	for (guint i = owner->open->len; i--;)
		if (likeness_of(span_at(owner, i), like))
			return (struct found){ owner, i };
	return (struct found){ 0 };
}

/*
 * A span ends on another thread only if an id says so. Without threads, it may also have moved to
 * another CPU, which is taken for certain if it is the only one of its kind that is open.
 */
static struct found find_elsewhere(const struct current_event *ev, const struct open_span *end)
{
	struct found found = { 0 };
	GHashTableIter owners;
	int count = 0;

	g_hash_table_iter_init(&owners, spans_of(ev->machine)->owners);
	for (void *owner; g_hash_table_iter_next(&owners, NULL, &owner);) {
		struct found here = find_innermost(owner, end);
		const struct open_span *span = here.owner ? span_at(owner, here.index) : NULL;

		if (span && span->process == end->process &&
		    (likeness_of(span, end) == SAME_ID || here.owner->key < 0)) {
			found = here;
			count++;
		}
	}
	return count == 1 ? found : (struct found){ 0 };
}

static void on_begin(const struct current_event *ev)
{
	struct owner *owner = owner_of(ev);
	struct open_span span = span_of(ev);
	struct found outer = find_innermost(owner, &span);

	/* On a CPU, a second one is another thread's, and the end of the first cannot be told. */
	if (outer.owner && owner->key < 0)
		close_span(ev->model, ev->machine, outer, ev->ts, false);
	else if (outer.owner)
		span_at(owner, outer.index)->record.flags |= SPAN_RECURSES;
	if (owner->open->len == MAX_OPEN)
		close_span(ev->model, ev->machine, (struct found){ owner, 0 }, ev->ts, false);
	span.record.name = span_name_of(ev);
	span.record.depth = owner->open->len;
	span.lane = free_lane(ev, owner);
	draw(ev->model, span.lane, ev->ts, span.record.name);
	g_array_append_val(owner->open, span);
}

static void on_end(const struct current_event *ev)
{
	struct owner *owner = owner_of(ev);
	struct open_span end = span_of(ev);
	struct found found = find_innermost(owner, &end);

	if (!found.owner && (end.ids[0].field || owner->key < 0))
		found = find_elsewhere(ev, &end);
	if (!found.owner)
		return;
	if (found.owner != owner)
		span_at(found.owner, found.index)->record.flags |= SPAN_OVERLAPS;
	close_span(ev->model, ev->machine, found, ev->ts, true);
}

/* One with an id may still end on another thread. */
static void on_life(struct model *model, struct thread *thread, enum life_event event, int64_t ts)
{
	GHashTable *owners = spans_of(thread->machine)->owners;
	struct owner *owner = owners && (event == LIFE_EXEC || event == LIFE_EXIT)
				      ? g_hash_table_lookup(owners, &thread->row.id)
				      : NULL;

	for (guint i = owner ? owner->open->len : 0; i--;)
		if (!span_at(owner, i)->ids[0].field)
			close_span(model, thread->machine, (struct found){ owner, i }, ts, false);
	if (owner && event == LIFE_EXIT && !owner->open->len)
		g_hash_table_remove(owners, &owner->key);
}

static int compare_owners(const void *a, const void *b)
{
	return compare_ints(((const struct owner *)a)->key, ((const struct owner *)b)->key);
}

static void finish(struct model *model, struct machine *machine, int64_t ts)
{
	GHashTable *table = spans_of(machine)->owners;
	g_autoptr(GList) owners =
		table ? g_list_sort(g_hash_table_get_values(table), compare_owners) : NULL;

	for (const GList *link = owners; link; link = link->next)
		for (guint i = ((struct owner *)link->data)->open->len; i--;)
			close_span(model, machine, (struct found){ link->data, i }, ts, false);
}

static void clear(struct model *model G_GNUC_UNUSED, struct machine *machine)
{
	g_clear_pointer(&spans_of(machine)->owners, g_hash_table_unref);
}

static const struct handler handlers[] = {
	{ "user:span_begin", NULL, on_begin, .recorded = RECORDED_SPANS },
	{ "user:span_end", NULL, on_end },
	{ 0 },
};

struct tracker spans_tracker = { handlers,
				 { .machine = sizeof(struct spans) },
				 .life = on_life,
				 .finish = finish,
				 .clear_machine = clear };
