#include "input/ctf/tsdl_types.h"

#include "base/error.h"

#define MAX_NAME_WORDS 8

static const struct ctf_type *parse_specifier(struct parser *parser, const char **declared);

void parser_enter(struct parser *parser)
{
	g_ptr_array_add(parser->scopes, NULL);
	if (parser->scopes->len > FIELD_MAX_DEPTH + 2) {
		fail_too_deep(&parser->lexer.error);
		lexer_fail(&parser->lexer, "too deep");
	}
}

void parser_leave(struct parser *parser)
{
	GHashTable *names = g_ptr_array_steal_index(parser->scopes, parser->scopes->len - 1);

	if (names)
		g_hash_table_unref(names);
}

/* Tags such as "struct " keep the three C namespaces apart from plain names. */
static void define(struct parser *parser, const char *tag, const char *name,
		   const struct ctf_type *type)
{
	void **names = &parser->scopes->pdata[parser->scopes->len - 1];

	if (!name || !type)
		return;
	if (!*names)
		*names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_hash_table_insert(*names, g_strconcat(tag, name, NULL), (void *)type);
}

static const struct ctf_type *look_up(struct parser *parser, const char *tag, const char *name)
{
	g_autofree char *key = g_strconcat(tag, name, NULL);

	for (guint i = parser->scopes->len; i--;) {
		GHashTable *names = parser->scopes->pdata[i];
		const struct ctf_type *type = names ? g_hash_table_lookup(names, key) : NULL;

		if (type)
			return type;
	}
	lexer_fail(&parser->lexer, "unknown type '%.80s'", key);
	return NULL;
}

static const char *take_text(struct parser *parser)
{
	const char *text = metadata_string(parser->metadata, parser->lexer.text->str);

	lexer_next(&parser->lexer);
	return text;
}

static const char *accept_word(struct parser *parser)
{
	return parser->lexer.kind == TOKEN_WORD ? take_text(parser) : NULL;
}

static const char *expect_word(struct parser *parser)
{
	const char *word = accept_word(parser);

	if (!word)
		lexer_fail(&parser->lexer, "expected a name before '%.40s'",
			   parser->lexer.text->str);
	return word ? word : "";
}

const char *parse_path(struct parser *parser)
{
	const char *first = expect_word(parser);

	if (!lexer_is(&parser->lexer, "."))
		return first;
	g_autoptr(GString) path = g_string_new(first);

	while (lexer_accept(&parser->lexer, "."))
		g_string_append_printf(path, ".%s", expect_word(parser));
	return metadata_string(parser->metadata, path->str);
}

static int64_t parse_number(struct parser *parser)
{
	struct lexer *lexer = &parser->lexer;
	bool negative = !lexer_accept(lexer, "+") && lexer_accept(lexer, "-");
	uint64_t number = lexer->number;

	if (lexer->kind != TOKEN_NUMBER)
		return lexer_fail(lexer, "expected a number before '%.40s'", lexer->text->str);
	lexer_next(lexer);
	return (int64_t)(negative ? 0 - number : number);
}

struct literal parse_literal(struct parser *parser)
{
	if (parser->lexer.kind == TOKEN_STRING)
		return (struct literal){ take_text(parser), 0 };
	if (parser->lexer.kind == TOKEN_WORD)
		return (struct literal){ parse_path(parser), 0 };
	return (struct literal){ NULL, parse_number(parser) };
}

static bool is_one_of(struct literal literal, const char *const *words)
{
	return literal.text && g_strv_contains(words, literal.text);
}

enum ctf_order parse_order(struct parser *parser, struct literal literal)
{
	if (is_one_of(literal, (const char *[]){ "le", NULL }))
		return ORDER_LITTLE;
	if (is_one_of(literal, (const char *[]){ "be", "network", NULL }))
		return ORDER_BIG;
	if (!is_one_of(literal, (const char *[]){ "native", NULL }))
		lexer_fail(&parser->lexer, "unknown byte order");
	return ORDER_OF_TRACE;
}

static uint32_t checked_alignment(struct parser *parser, int64_t bits)
{
	if (is_alignment((uint64_t)bits))
		return (uint32_t)bits;
	lexer_fail(&parser->lexer, "%" PRId64 " is not an alignment", bits);
	return 1;
}

static void set_attribute(struct parser *parser, struct ctf_type *type, const char *name,
			  struct literal value)
{
	static const char *const hex[] = { "hex", "hexadecimal", "x", "X", "p", NULL };
	static const char *const chars[] = { "UTF8", "utf8", "UTF-8", "ASCII", "ascii", NULL };

	if (g_str_equal(name, "size") || g_str_equal(name, "exp_dig") ||
	    g_str_equal(name, "mant_dig"))
		type->bits += (uint32_t)CLAMP(value.number, 0, 1024);
	else if (g_str_equal(name, "align"))
		type->align = checked_alignment(parser, value.number);
	else if (g_str_equal(name, "signed"))
		type->is_signed =
			value.number || is_one_of(value, (const char *[]){ "true", "TRUE", NULL });
	else if (g_str_equal(name, "encoding"))
		type->is_char = is_one_of(value, chars);
	else if (g_str_equal(name, "base"))
		type->hex = value.number == 16 || is_one_of(value, hex);
	else if (g_str_equal(name, "byte_order"))
		type->order = parse_order(parser, value);
	if (g_str_equal(name, "map") && value.text) {
		g_auto(GStrv) parts = g_strsplit(value.text, ".", 3);

		type->clock = g_strv_length(parts) == 3
				      ? metadata_string(parser->metadata, parts[1])
				      : NULL;
	}
}

static const struct ctf_type *parse_scalar(struct parser *parser, enum ctf_kind kind)
{
	struct lexer *lexer = &parser->lexer;
	struct ctf_type *type = metadata_type(parser->metadata, kind);

	if (kind == CTF_STRING && !lexer_is(lexer, "{"))
		return type;
	type->align = 0;
	lexer_expect(lexer, "{");
	while (!lexer->error && !lexer_accept(lexer, "}")) {
		const char *name = expect_word(parser);

		lexer_expect(lexer, "=");
		set_attribute(parser, type, name, parse_literal(parser));
		lexer_expect(lexer, ";");
	}
	if (!type->align || kind == CTF_STRING)
		type->align = type->bits % 8 && kind != CTF_STRING ? 1 : 8;
	return type;
}

static struct ctf_type *copy_type(struct parser *parser, const struct ctf_type *type)
{
	struct ctf_type *copy = metadata_type(parser->metadata, CTF_INT);

	*copy = *type;
	return copy;
}

static struct ctf_reference parse_reference(struct parser *parser)
{
	static const char *const roots[SCOPE_COUNT] = {
		"trace.packet.header.",  "stream.packet.context.", "stream.event.header.",
		"stream.event.context.", "event.context.",         "event.fields.",
	};
	const char *path = parse_path(parser);
	enum ctf_scope scope = 0;

	while (scope < SCOPE_COUNT && !g_str_has_prefix(path, roots[scope]))
		scope++;
	path += scope < SCOPE_COUNT ? strlen(roots[scope]) : 0;
	return (struct ctf_reference){
		scope, metadata_take_path(parser->metadata, g_strsplit(path, ".", -1)), 0
	};
}

/* In `a[2][3]` the first length is the outermost. */
static const struct ctf_type *parse_lengths(struct parser *parser, const struct ctf_type *element)
{
	const struct ctf_type *outermost = element;
	const struct ctf_type **innermost = &outermost;

	while (lexer_accept(&parser->lexer, "[")) {
		bool is_fixed = parser->lexer.kind == TOKEN_NUMBER;
		struct ctf_type *array =
			metadata_type(parser->metadata, is_fixed ? CTF_ARRAY : CTF_SEQUENCE);

		if (is_fixed)
			array->length = (uint64_t)parse_number(parser);
		else
			array->reference = parse_reference(parser);
		lexer_expect(&parser->lexer, "]");
		array->element = element;
		*innermost = array;
		innermost = &array->element;
	}
	return outermost;
}

/* Reads `type a, b[4];` into `members`, or as type names if that is NULL. */
static void parse_declaration(struct parser *parser, GArray *members)
{
	const char *name = NULL;
	const struct ctf_type *type = parse_specifier(parser, &name);

	if (!type || (!name && lexer_accept(&parser->lexer, ";")))
		return;
	do {
		struct ctf_member member = { .name = name ? name : expect_word(parser) };

		member.type = parse_lengths(parser, type);
		if (members)
			g_array_append_val(members, member);
		else
			define(parser, "", member.name, member.type);
		name = NULL;
	} while (lexer_accept(&parser->lexer, ","));
	lexer_expect(&parser->lexer, ";");
}

static struct ctf_type *parse_members(struct parser *parser, enum ctf_kind kind)
{
	struct ctf_type *type = metadata_type(parser->metadata, kind);

	parser_enter(parser);
	while (!parser->lexer.error && !lexer_accept(&parser->lexer, "}"))
		if (!parse_type_name(parser))
			parse_declaration(parser, type->members);
	parser_leave(parser);
	return type;
}

static const struct ctf_type *parse_struct(struct parser *parser)
{
	struct lexer *lexer = &parser->lexer;
	const char *name = accept_word(parser);

	if (!lexer_accept(lexer, "{"))
		return look_up(parser, "struct ", name);
	struct ctf_type *type = parse_members(parser, CTF_STRUCT);

	if (lexer_accept(lexer, "align")) {
		lexer_expect(lexer, "(");
		type->align = checked_alignment(parser, parse_number(parser));
		lexer_expect(lexer, ")");
	}
	define(parser, "struct ", name, type);
	return type;
}

static const struct ctf_type *parse_variant(struct parser *parser)
{
	const char *name = accept_word(parser);
	struct ctf_reference tag = { SCOPE_RELATIVE, NULL, 0 };

	if (lexer_accept(&parser->lexer, "<")) {
		tag = parse_reference(parser);
		lexer_expect(&parser->lexer, ">");
	}
	bool has_body = lexer_accept(&parser->lexer, "{");
	const struct ctf_type *body =
		has_body ? parse_members(parser, CTF_VARIANT) : look_up(parser, "variant ", name);

	if (body && tag.path) {
		struct ctf_type *tagged = copy_type(parser, body);

		tagged->reference = tag;
		body = tagged;
	}
	define(parser, "variant ", has_body ? name : NULL, body);
	return body;
}

static void parse_labels(struct parser *parser, GArray *labels)
{
	struct lexer *lexer = &parser->lexer;
	int64_t next = 0;

	while (!lexer->error && !lexer_accept(lexer, "}")) {
		const char *name =
			lexer->kind == TOKEN_STRING ? take_text(parser) : expect_word(parser);
		struct field_label label = { (char *)name, next, next };

		if (lexer_accept(lexer, "="))
			label.low = label.high = parse_number(parser);
		if (lexer_accept(lexer, "..."))
			label.high = parse_number(parser);
		g_array_append_val(labels, label);
		next = wrapping_add(label.high, 1);
		if (!lexer_is(lexer, "}"))
			lexer_expect(lexer, ",");
	}
}

static const struct ctf_type *parse_enum(struct parser *parser)
{
	const char *name = accept_word(parser);
	const struct ctf_type *container;

	if (lexer_accept(&parser->lexer, ":")) {
		parser_enter(parser);
		container = parse_type(parser);
		parser_leave(parser);
	} else if (lexer_is(&parser->lexer, "{")) {
		container = look_up(parser, "", "int");
	} else {
		return look_up(parser, "enum ", name);
	}
	if (!container || !lexer_expect(&parser->lexer, "{"))
		return NULL;
	struct ctf_type *type = copy_type(parser, container);

	type->is_char = false;
	type->labels = metadata_array(parser->metadata, sizeof(struct field_label));
	parse_labels(parser, type->labels);
	define(parser, "enum ", name, type);
	return type;
}

/* A name such as "unsigned long". If `declared` is given, the last word is put there instead. */
static char *parse_words(struct parser *parser, const char **declared)
{
	const char *words[MAX_NAME_WORDS + 1] = { 0 };
	size_t count = 0;

	while (count < MAX_NAME_WORDS &&
	       (parser->lexer.kind == TOKEN_WORD || lexer_is(&parser->lexer, "*")))
		words[count++] = take_text(parser);
	if (!count)
		expect_word(parser);
	if (declared && count > 1)
		*declared = g_steal_pointer(&words[count - 1]);
	return g_strjoinv(" ", (char **)words);
}

static const struct ctf_type *parse_specifier(struct parser *parser, const char **declared)
{
	struct lexer *lexer = &parser->lexer;

	if (lexer_accept(lexer, "integer"))
		return parse_scalar(parser, CTF_INT);
	if (lexer_accept(lexer, "floating_point"))
		return parse_scalar(parser, CTF_FLOAT);
	if (lexer_accept(lexer, "string"))
		return parse_scalar(parser, CTF_STRING);
	if (lexer_accept(lexer, "struct"))
		return parse_struct(parser);
	if (lexer_accept(lexer, "variant"))
		return parse_variant(parser);
	if (lexer_accept(lexer, "enum"))
		return parse_enum(parser);
	g_autofree char *name = parse_words(parser, declared);

	return look_up(parser, "", name);
}

const struct ctf_type *parse_type(struct parser *parser)
{
	return parse_specifier(parser, NULL);
}

bool parse_type_name(struct parser *parser)
{
	if (lexer_accept(&parser->lexer, "typedef")) {
		parse_declaration(parser, NULL);
		return true;
	}
	if (!lexer_accept(&parser->lexer, "typealias"))
		return false;
	const struct ctf_type *type = parse_lengths(parser, parse_type(parser));

	lexer_expect(&parser->lexer, ":=");
	g_autofree char *name = parse_words(parser, NULL);

	define(parser, "", name, type);
	lexer_expect(&parser->lexer, ";");
	return true;
}
