#include "dialect/spans.h"

#include "base/intmap.h"

#define SEPARATORS "_.:"

static const char *const suffixes[][2] = {
	{ "start", "end" },    { "start", "finish" }, { "start", "stop" },
	{ "start", "done" },   { "begin", "end" },    { "entry", "exit" },
	{ "entry", "return" }, { "enter", "exit" },   { "enter", "leave" },
};

/* The length of a name without its last word. */
static size_t stem_length(const char *name)
{
	size_t len = strlen(name);

	while (len && !strchr(SEPARATORS, name[len - 1]))
		len--;
	return len;
}

static bool declares_partner(const struct channel *channel, const char *name, const char *suffix)
{
	size_t stem = stem_length(name);
	GHashTableIter names;

	g_hash_table_iter_init(&names, channel->declared);
	for (void *other; g_hash_table_iter_next(&names, &other, NULL);)
		if (strncmp(other, name, stem) == 0 &&
		    g_ascii_strcasecmp((const char *)other + stem, suffix) == 0)
			return true;
	return false;
}

/* Leaves out the provider, and of a dotted name all but the last two words. */
static struct slice kind_of(const char *name)
{
	size_t end = stem_length(name) - 1, start = end;

	for (int dots = 0; start && name[start - 1] != ':'; start--)
		if (name[start - 1] == '.' && ++dots == 2)
			break;
	return (struct slice){ name + start, end - start };
}

/* Of the kernel's many pairs, only the initcalls are not better told by states and syscalls. */
static bool may_have_spans(const struct channel *channel, const char *name, struct event_name usual)
{
	if (usual.has_system)
		return event_name_is(usual, "user:event");
	return strstr(name, "initcall_") ||
	       !(channel->source->is_kernel || channel_declares(channel, "sched:sched_switch"));
}

struct event_name span_event_name(const struct channel *channel, const struct event_class *class,
				  struct event_name usual)
{
	const char *name = class->name, *last = name + stem_length(name);

	if (last <= name + 1 || !may_have_spans(channel, name, usual))
		return usual;
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
		for (int is_end = 0; is_end < 2; is_end++)
			if (g_ascii_strcasecmp(last, suffixes[i][is_end]) == 0 &&
			    declares_partner(channel, name, suffixes[i][!is_end]))
				return (struct event_name){ is_end ? "user:span_end"
								   : "user:span_begin",
							    true, kind_of(name) };
	return g_str_equal(last, "register")
		       ? (struct event_name){ "user:span_name", true, { "", 0 } }
		       : usual;
}

static bool is_id(const struct field *field, const char *kind)
{
	const char *name = field->name;

	if (!field_is_int(field) && !field_is_text(field))
		return false;
	if (!*kind)
		return field_is_int(field);
	return g_str_equal(name, kind) || g_str_has_suffix(name, "_id") ||
	       g_str_has_suffix(name, "Id") || g_str_has_suffix(name, "ID") ||
	       g_str_has_suffix(name, "handle") ||
	       has_word("id uuid cookie req request seq", slice_of(name));
}

struct span_fields span_fields_bind(const struct event_class *class, const char *kind)
{
	struct span_fields fields = { hash_bytes(0, class->name, stem_length(class->name)) };
	size_t count = 0;

	for (guint i = class->contexts; i < class->layout->children->len; i++) {
		const struct field *field = field_child(class->layout, i);

		if (is_id(field, kind) && count < MAX_SPAN_IDS)
			fields.ids[count++] = field;
		else if (field_is_text(field) && !fields.text)
			fields.text = field;
	}
	return fields;
}

struct slice span_text_shorten(struct slice text)
{
	const char *end = text.text + text.len;
	/*
	 * A bound C++ method reads "std::_Bind<void (Class::*(Class*, ...". Others lose their
	 * parameters.
	 */
	const char *method = memmem(text.text, text.len, "::*", 3);
	const char *start = method ? memrchr(text.text, '(', (size_t)(method - text.text)) : NULL;

	if (start)
		return (struct slice){ start + 1, (size_t)(method - start - 1) };
	start = memmem(text.text, text.len, "::", 2) ? memchr(text.text, '(', text.len) : NULL;
	if (start)
		return (struct slice){ text.text, (size_t)(start - text.text) };
	start = text.len && text.text[0] == '/' && memchr(text.text, '.', text.len)
			? memrchr(text.text, '/', text.len)
			: NULL;
	return start ? (struct slice){ start + 1, (size_t)(end - start - 1) } : text;
}
