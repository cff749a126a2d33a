#include "input/ctf/tsdl_lexer.h"

#include "base/error.h"

void lexer_init(struct lexer *lexer, const char *text, size_t len)
{
	*lexer = (struct lexer){ text, text, text + len, .text = g_string_new(NULL) };
	lexer_next(lexer);
}

void lexer_clear(struct lexer *lexer)
{
	g_string_free(lexer->text, TRUE);
	g_clear_error(&lexer->error);
}

bool lexer_fail(struct lexer *lexer, const char *format, ...)
{
	size_t line = 1;
	va_list args;

	if (!lexer->error) {
		va_start(args, format);
		g_autofree char *cause = g_strdup_vprintf(format, args);
		va_end(args);
		for (const char *at = lexer->start; at < lexer->at; at++)
			line += *at == '\n';
		lexer->ran_out = lexer->at == lexer->end;
		fail(&lexer->error, ERROR_UNSUPPORTED, "line %zu: %s", line, cause);
	}
	lexer->at = lexer->end;
	lexer_next(lexer);
	return false;
}

static bool looks_at(const struct lexer *lexer, const char *text)
{
	size_t len = strlen(text);

	return (size_t)(lexer->end - lexer->at) >= len && memcmp(lexer->at, text, len) == 0;
}

static void skip_comment(struct lexer *lexer, const char *closer)
{
	const char *found =
		memmem(lexer->at + 2, (size_t)(lexer->end - lexer->at) - 2, closer, strlen(closer));

	lexer->at = found ? found + strlen(closer) : lexer->end;
}

static void skip_space(struct lexer *lexer)
{
	while (lexer->at < lexer->end) {
		if (g_ascii_isspace(*lexer->at))
			lexer->at++;
		else if (looks_at(lexer, "/*"))
			skip_comment(lexer, "*/");
		else if (looks_at(lexer, "//"))
			skip_comment(lexer, "\n");
		else
			break;
	}
}

static void take(struct lexer *lexer, enum token_kind kind, size_t len)
{
	lexer->kind = kind;
	g_string_append_len(lexer->text, lexer->at, (gssize)len);
	lexer->at += len;
}

static void read_word(struct lexer *lexer)
{
	const char *end = lexer->at;
	char *suffix;

	while (end < lexer->end && (g_ascii_isalnum(*end) || *end == '_'))
		end++;
	take(lexer, g_ascii_isdigit(*lexer->at) ? TOKEN_NUMBER : TOKEN_WORD,
	     (size_t)(end - lexer->at));
	if (lexer->kind != TOKEN_NUMBER)
		return;
	lexer->number = g_ascii_strtoull(lexer->text->str, &suffix, 0);
	if (suffix[strspn(suffix, "uUlL")])
		lexer_fail(lexer, "'%s' is not a number", lexer->text->str);
}

static char unescape(char letter)
{
	static const char letters[] = "abfnrtv0", meanings[] = "\a\b\f\n\r\t\v";
	const char *found = letter ? strchr(letters, letter) : NULL;

	if (found)
		return meanings[found - letters];
	return letter;
}

static void read_string(struct lexer *lexer)
{
	lexer->kind = TOKEN_STRING;
	for (lexer->at++; lexer->at < lexer->end && *lexer->at != '"'; lexer->at++) {
		char c = *lexer->at;

		if (c == '\\' && lexer->at + 1 < lexer->end)
			c = unescape(*++lexer->at);
		g_string_append_c(lexer->text, c);
	}
	if (lexer->at == lexer->end)
		lexer_fail(lexer, "a string does not end");
	else
		lexer->at++;
}

void lexer_next(struct lexer *lexer)
{
	lexer->passed = lexer->at;
	skip_space(lexer);
	g_string_truncate(lexer->text, 0);
	if (lexer->at == lexer->end)
		lexer->kind = TOKEN_END;
	else if (g_ascii_isalnum(*lexer->at) || *lexer->at == '_')
		read_word(lexer);
	else if (*lexer->at == '"')
		read_string(lexer);
	else if (looks_at(lexer, "..."))
		take(lexer, TOKEN_MARK, 3);
	else
		take(lexer, TOKEN_MARK, looks_at(lexer, ":=") ? 2 : 1);
}

bool lexer_is(const struct lexer *lexer, const char *text)
{
	return lexer->text->str[0] == text[0] && lexer->kind != TOKEN_STRING &&
	       g_str_equal(lexer->text->str, text);
}

bool lexer_accept(struct lexer *lexer, const char *text)
{
	if (!lexer_is(lexer, text))
		return false;
	lexer_next(lexer);
	return true;
}

bool lexer_expect(struct lexer *lexer, const char *text)
{
	return lexer_accept(lexer, text) ||
	       lexer_fail(lexer, "expected '%s' before '%.40s'", text, lexer->text->str);
}
