#include "dialect/fields.h"

/* LTTng subtracts this from the kernel's priorities. */
#define LTTNG_PRIO_BIAS 100

/* LTTng's form of what the kernel prints as letters. */
enum {
	RWBS_WRITE = 1,
	RWBS_DISCARD = 2,
	RWBS_READ = 4,
	RWBS_READAHEAD = 8
};

static bool fits(const struct field *field, enum field_type type)
{
	switch (type) {
	case AS_TEXT:
		return field_is_text(field);
	case AS_INTS:
		return field_is_int_array(field);
	case AS_LIST:
		return field->kind == FIELD_LIST;
	case AS_TCP_STATE:
	case AS_RWBS:
		return field_is_int(field) || field_is_text(field);
	default:
		return field_is_int(field);
	}
}

/* The field whose name is `word` with its last `cut` letters replaced by `ending`, or NULL. */
static const struct field *respelt(const struct event_class *class, struct slice word, size_t cut,
				   const char *ending)
{
	g_autofree char *name = g_strdup_printf("%.*s%s", (int)(word.len - cut), word.text, ending);

	return event_class_field(class, name);
}

static const struct field *find_field(const struct event_class *class, struct slice word,
				      enum field_type type)
{
	const struct field *field = NULL;

	if (type == AS_TID)
		field = respelt(class, word, strlen("pid"), "tid");
	else if (type == AS_TGID && respelt(class, word, strlen("tgid"), "tid"))
		field = respelt(class, word, strlen("tgid"), "pid");
	field = field ? field : respelt(class, word, 0, "");
	return field && fits(field, type) ? field : NULL;
}

bool fields_bind(const struct event_class *class, const struct field_spec *specs,
		 struct bound_fields *bound)
{
	*bound = (struct bound_fields){ 0 };
	for (size_t i = 0; specs && specs[i].names; i++) {
		bool is_optional = specs[i].names[0] == '?';
		const char *names = specs[i].names + is_optional;

		g_assert(i < MAX_FIELDS);
		for (struct slice word; !bound->at[i] && next_word(&names, &word);)
			bound->at[i] = find_field(class, word, specs[i].type);
		if (!bound->at[i] && !is_optional)
			return false;
		if (specs[i].type == AS_TID && bound->at[i] &&
		    g_str_has_suffix(bound->at[i]->name, "tid"))
			bound->prio_bias = LTTNG_PRIO_BIAS;
	}
	return true;
}

/* The kernel prints an F for a flush that comes first, then the operation, then other flags. */
static enum disk_op op_of_letters(struct slice letters)
{
	const char *op =
		letters.len > 1 && letters.text[0] == 'F' ? letters.text + 1 : letters.text;

	switch (letters.len ? *op : '\0') {
	case 'R':
		return DISK_READ;
	case 'W':
		return DISK_WRITE;
	case 'D':
		return DISK_DISCARD;
	default:
		return DISK_OTHER;
	}
}

enum disk_op read_disk_op(const struct event *event, const struct field *field)
{
	if (field && field_is_text(field))
		return op_of_letters(event_text(event, field));

	int64_t bits = event_int(event, field, 0);

	return bits & RWBS_DISCARD ? DISK_DISCARD
	       : bits & RWBS_WRITE ? DISK_WRITE
	       : bits & RWBS_READ  ? DISK_READ
				   : DISK_OTHER;
}

bool is_readahead(const struct event *event, const struct field *field)
{
	if (!field || !field_is_text(field))
		return event_int(event, field, 0) & RWBS_READAHEAD;

	struct slice letters = event_text(event, field);

	return memchr(letters.text, 'A', letters.len);
}

/* The enumeration has the kernel's numbers. Its text form has the names. */
enum tcp_state read_tcp_state(const struct event *event, const struct field *field)
{
	static const char *const names[] = { "", "TCP_ESTABLISHED", "TCP_SYN_SENT",
					     "TCP_SYN_RECV" };

	for (enum tcp_state state = TCP_STATE_ESTABLISHED; field && state <= TCP_STATE_SYN_RECEIVED;
	     state++)
		if (field_is_text(field) ? has_word(names[state], event_text(event, field))
					 : event_int(event, field, 0) == state)
			return state;
	return TCP_STATE_OTHER;
}
