/* The half of the TSDL parser that reads types. Functions give NULL or false after an error. */
#pragma once

#include "input/ctf/metadata.h"
#include "input/ctf/tsdl_lexer.h"

struct parser {
	struct lexer lexer;
	struct metadata *metadata;
	GPtrArray *scopes; /* tables of type names, innermost last; NULL while one is empty */
};

/* The right side of `name = value`. `text` is NULL for a number. */
struct literal {
	const char *text;
	int64_t number;
};

void parser_enter(struct parser *parser);
void parser_leave(struct parser *parser);

/* Words joined by dots. */
const char *parse_path(struct parser *parser);
struct literal parse_literal(struct parser *parser);
enum ctf_order parse_order(struct parser *parser, struct literal literal);

const struct ctf_type *parse_type(struct parser *parser);

/* Reads a typealias or a typedef if one comes next. */
bool parse_type_name(struct parser *parser);
