/* The half of the TSDL parser that reads the top-level blocks: trace, env, clock, stream, event. */
#include "input/ctf/tsdl_types.h"

/* One `name = value;` or `name := type;` of a block. */
struct entry {
	const char *name;
	struct literal value;
	const struct ctf_type *type;
};

static const struct entry *find(const GArray *entries, const char *name)
{
	static const struct entry absent;

	for (guint i = 0; i < entries->len; i++)
		if (g_str_equal(g_array_index(entries, struct entry, i).name, name))
			return &g_array_index(entries, struct entry, i);
	return &absent;
}

static void add_trace(struct parser *parser, const GArray *entries)
{
	struct metadata *metadata = parser->metadata;

	metadata->uuid = find(entries, "uuid")->value.text;
	metadata->packet_header = find(entries, "packet.header")->type;
	metadata->order = parse_order(parser, find(entries, "byte_order")->value);
}

static void add_environment(struct parser *parser, const GArray *entries)
{
	for (guint i = 0; i < entries->len; i++) {
		const struct entry *entry = &g_array_index(entries, struct entry, i);
		g_autofree char *number = g_strdup_printf("%" PRId64, entry->value.number);
		const char *text = entry->value.text ? entry->value.text : number;

		g_hash_table_insert(parser->metadata->environment, (char *)entry->name,
				    metadata_string(parser->metadata, text));
	}
}

static void add_clock(struct parser *parser, const GArray *entries)
{
	const struct entry *frequency = find(entries, "freq");
	struct ctf_clock clock = {
		.name = find(entries, "name")->value.text,
		.uuid = find(entries, "uuid")->value.text,
		.frequency = (uint64_t)(frequency->name ? frequency->value.number : SECOND),
		.offset_seconds = find(entries, "offset_s")->value.number,
		.offset_cycles = find(entries, "offset")->value.number,
	};

	g_array_append_val(parser->metadata->clocks, clock);
}

static void add_stream(struct parser *parser, const GArray *entries)
{
	struct ctf_stream stream = {
		.id = (uint64_t)find(entries, "id")->value.number,
		.packet_context = find(entries, "packet.context")->type,
		.event_header = find(entries, "event.header")->type,
		.event_context = find(entries, "event.context")->type,
	};

	g_array_append_val(parser->metadata->streams, stream);
}

static void add_event(struct parser *parser, const GArray *entries)
{
	const struct entry *stream = find(entries, "stream_id");
	struct ctf_event event = {
		.id = (uint64_t)find(entries, "id")->value.number,
		.stream = (uint64_t)stream->value.number,
		.names_stream = stream->name != NULL,
		.name = find(entries, "name")->value.text,
		.context = find(entries, "context")->type,
		.payload = find(entries, "fields")->type,
	};

	g_array_append_val(parser->metadata->events, event);
}

static const struct {
	const char *keyword;
	void (*add)(struct parser *parser, const GArray *entries);
} blocks[] = {
	{ "event", add_event }, { "trace", add_trace },   { "env", add_environment },
	{ "clock", add_clock }, { "stream", add_stream }, { "callsite", NULL },
};

static bool starts_tagged_type(const struct lexer *lexer)
{
	return lexer_is(lexer, "struct") || lexer_is(lexer, "variant") || lexer_is(lexer, "enum");
}

static void parse_entry(struct parser *parser, GArray *entries)
{
	struct lexer *lexer = &parser->lexer;

	if (starts_tagged_type(lexer)) {
		parse_type(parser);
	} else {
		struct entry entry = { .name = parse_path(parser) };

		if (lexer_accept(lexer, ":="))
			entry.type = parse_type(parser);
		else if (lexer_expect(lexer, "="))
			entry.value = parse_literal(parser);
		g_array_append_val(entries, entry);
	}
	lexer_expect(lexer, ";");
}

static bool parse_block(struct parser *parser)
{
	struct lexer *lexer = &parser->lexer;
	size_t block = 0;

	while (!lexer_accept(lexer, blocks[block].keyword))
		if (++block == G_N_ELEMENTS(blocks))
			return false;
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));

	lexer_expect(lexer, "{");
	parser_enter(parser);
	while (!lexer->error && !lexer_accept(lexer, "}"))
		if (!parse_type_name(parser))
			parse_entry(parser, entries);
	parser_leave(parser);
	if (!lexer->error && blocks[block].add)
		blocks[block].add(parser, entries);
	lexer_expect(lexer, ";");
	return true;
}

bool tsdl_parse(struct metadata *metadata, const char *text, size_t len, GError **error)
{
	g_autoptr(GPtrArray) scopes = g_ptr_array_new();
	struct parser parser = { .metadata = metadata, .scopes = scopes };
	struct lexer *lexer = &parser.lexer;

	lexer_init(lexer, text, len);
	parser_enter(&parser);
	while (lexer->kind != TOKEN_END) {
		metadata->whole_len = (size_t)(lexer->passed - text);
		if (!parse_block(&parser) && !parse_type_name(&parser) && parse_type(&parser))
			lexer_expect(lexer, ";");
	}
	parser_leave(&parser);
	if (!metadata->order)
		lexer_fail(lexer, "no trace block gives a byte order");
	metadata->cut_short =
		lexer->error && lexer->ran_out && metadata->order && metadata->events->len;
	bool good = !lexer->error || metadata->cut_short;

	if (!good)
		g_propagate_error(error, g_steal_pointer(&lexer->error));
	lexer_clear(lexer);
	return good;
}
