#include "report/document.h"

#include "base/text.h"
#include "report/svg.h"

/* The policy makes the browser refuse anything from outside, and any script. */
static const char page_start[] =
	"<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	"<meta name=\"viewport\" content=\"width=device-width\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	"style-src 'unsafe-inline'\">\n"
	"<style>\n"
	"body{font:15px/1.5 sans-serif;max-width:62em;margin:2em auto;padding:0 1em;"
	"color:#1c1c1c;background:#fff}\n"
	"h2{border-bottom:1px solid #ccc;margin-top:1.6em}\n"
	"table{border-collapse:collapse;margin:1em 0}\n"
	"th,td{padding:.15em .8em .15em 0;text-align:left;vertical-align:top;"
	"border-bottom:1px solid #eee}\n"
	".n{text-align:right;white-space:nowrap}\n"
	"pre{background:#f4f4f4;padding:.7em;overflow-x:auto}\n"
	"p,td{overflow-wrap:break-word}\n"
	"svg{max-width:100%;height:auto}\n"
	"</style>\n";

/* Whether Markdown could take this character as markup, or as the start of a link. */
static bool needs_backslash(const char *start, const char *at)
{
	if (*at == '_')
		return at == start || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
	if (*at == ':')
		return at[1] && at[1] != ' ' && !g_ascii_isdigit(at[1]);
	if (*at == '.' || *at == ')')
		return (at - start >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0) ||
		       (at > start && at == start + strspn(start, "0123456789") &&
			!g_ascii_isdigit(at[1]));
	return strchr(at == start ? "\\`*[]<>&|~#$@+-=" : "\\`*[]<>&|~#$@", *at);
}

static void put_text(struct document doc, const char *text)
{
	g_autoptr(GString) out = g_string_new(NULL);
	g_autofree char *safe = g_strchug(text_safe(text));

	if (doc.format == DOCUMENT_HTML)
		markup_append(out, text);
	for (const char *at = safe; doc.format == DOCUMENT_MARKDOWN && *at; at++)
		g_string_append_c(g_string_append(out, needs_backslash(safe, at) ? "\\" : ""), *at);
	fputs(out->str, doc.file);
}

static void put(struct document doc, const char *markdown, const char *html)
{
	fputs(doc.format == DOCUMENT_HTML ? html : markdown, doc.file);
}

void document_begin(struct document doc, const char *title)
{
	if (doc.format == DOCUMENT_HTML) {
		fprintf(doc.file, "%s<title>", page_start);
		put_text(doc, title);
	}
	put(doc, "# ", "</title>\n<h1>");
	put_text(doc, title);
	put(doc, "\n", "</h1>\n");
}

void document_end(struct document doc)
{
	put(doc, "", "</html>\n");
}

void document_heading(struct document doc, int level, const char *text)
{
	put(doc, level == 2 ? "\n## " : "\n### ", level == 2 ? "<h2>" : "<h3>");
	put_text(doc, text);
	put(doc, "\n", level == 2 ? "</h2>\n" : "</h3>\n");
}

void document_paragraph(struct document doc, const char *lead, const char *text)
{
	put(doc, "\n", "<p>");
	if (lead) {
		put(doc, "**", "<b>");
		put_text(doc, lead);
		put(doc, "** ", "</b> ");
	}
	put_text(doc, text);
	put(doc, "\n", "</p>\n");
}

void document_table(struct document doc, const GPtrArray *cells, guint columns, unsigned numbers)
{
	g_assert(columns);
	put(doc, "\n", "<table>\n");
	for (guint i = 0; i < cells->len; i++) {
		bool is_title = i < columns;

		put(doc, i % columns ? " " : "| ", i % columns ? "" : "<tr>");
		put(doc, "", is_title ? "<th" : "<td");
		put(doc, "", numbers & 1U << i % columns ? " class=\"n\">" : ">");
		put_text(doc, cells->pdata[i]);
		put(doc, " |", is_title ? "</th>" : "</td>");
		if (i % columns == columns - 1)
			put(doc, "\n", "</tr>\n");
		for (guint j = 0; i == columns - 1 && j <= columns; j++)
			put(doc, j == columns ? "|\n" : numbers & 1U << j ? "|--:" : "|---", "");
	}
	put(doc, "", "</table>\n");
}

/* An indented block has no fence that its text could close. */
void document_code(struct document doc, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	put(doc, "\n", "<pre>");
	for (char **line = lines; *line && (**line || line[1]); line++) {
		g_autofree char *safe = text_safe(*line);

		if (doc.format == DOCUMENT_HTML)
			put_text(doc, *line);
		else
			fprintf(doc.file, "    %s", safe);
		fputc('\n', doc.file);
	}
	put(doc, "", "</pre>\n");
}
