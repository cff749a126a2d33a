/* The words of TSDL, the C-like language of CTF 1.8 metadata. */
#pragma once

#include "base/base.h"

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_MARK
};

/* Holds the current token. After an error, every token is TOKEN_END. */
struct lexer {
	const char *start, *at, *end;
	const char *passed; /* the end of the previous token */
	enum token_kind kind;
	GString *text;
	uint64_t number;
	GError *error;
	bool ran_out; /* the error came at the end of the text */
};

void lexer_init(struct lexer *lexer, const char *text, size_t len);
void lexer_clear(struct lexer *lexer);
void lexer_next(struct lexer *lexer);

/* Whether the token is this word or mark. lexer_accept() then moves past it. */
bool lexer_is(const struct lexer *lexer, const char *text);
bool lexer_accept(struct lexer *lexer, const char *text);
bool lexer_expect(struct lexer *lexer, const char *text);

/* Records the first error, with its line, and stops the lexer. Returns false. */
bool lexer_fail(struct lexer *lexer, const char *format, ...) G_GNUC_PRINTF(2, 3);
