#include "input/formats/tracepoints.h"

#ifdef HAVE_LIBTRACEEVENT

#include "base/intmap.h"

#include <event-parse.h>

#define MAX_ELEMENTS 256

enum step_kind {
	STEP_INT,
	STEP_TEXT,
	STEP_INTS,
	STEP_FUNCTION, /* an address in the kernel's code, which becomes its name */
	STEP_OFFSET,   /* the same, counted from the start of that code */
	STEP_CONSTANT, /* the address of a string that printk_formats has */
	STEP_MESSAGE,  /* trace_printk's format and arguments, which become its text */
};

struct tracepoint_step {
	const char *name;
	enum step_kind kind;
	uint32_t offset, size; /* a size of 0 reaches the end of the record */
	uint32_t element;      /* the size of each of STEP_INTS */
	bool is_signed, is_hex;
	bool is_dynamic, is_relative; /* the record says where it is; counted from there */
};

struct tracepoints {
	struct tep_handle *tep;
	bool is_big_endian;
	uint32_t long_size;
	GPtrArray *list;
	struct intmap by_id;     /* of places in `list`, plus one */
	struct intmap constants; /* of strings in `texts`, by address */
	struct intmap functions; /* likewise */
	GStringChunk *texts;
	char *kallsyms;
	bool has_parsed_kallsyms, keeps_addresses;
	uint64_t text_start; /* the address of _stext, or 0 */
	initcall_namer rename;
	void *rename_data;
};

static void tracepoint_free(void *data)
{
	struct tracepoint *tracepoint = data;

	g_clear_pointer(&tracepoint->steps, g_array_unref);
	g_free(tracepoint->system);
	g_free(tracepoint->name);
	g_free(tracepoint->format);
	g_free(tracepoint);
}

struct tracepoints *tracepoints_new(void)
{
	struct tracepoints *all = g_new(struct tracepoints, 1);

	tep_set_loglevel(TEP_LOG_NONE);
	*all = (struct tracepoints){ tep_alloc(), .long_size = sizeof(uint64_t),
				     .list = g_ptr_array_new_with_free_func(tracepoint_free),
				     .texts = g_string_chunk_new(4096) };
	return all;
}

void tracepoints_free(struct tracepoints *all)
{
	if (!all)
		return;
	g_ptr_array_unref(all->list);
	tep_free(all->tep);
	intmap_clear(&all->by_id);
	intmap_clear(&all->constants);
	intmap_clear(&all->functions);
	g_string_chunk_free(all->texts);
	g_free(all->kallsyms);
	g_free(all);
}

void tracepoints_set_machine(struct tracepoints *all, bool is_big_endian, size_t long_size)
{
	all->is_big_endian = is_big_endian;
	all->long_size = long_size == sizeof(uint32_t) ? sizeof(uint32_t) : sizeof(uint64_t);
	tep_set_file_bigendian(all->tep, is_big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(all->tep,
				G_BYTE_ORDER == G_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(all->tep, (int)all->long_size);
}

void tracepoints_keep_addresses(struct tracepoints *all)
{
	all->keeps_addresses = true;
}

/* A file has thousands of formats, so each is parsed only when its first event comes. */
void tracepoints_add_format(struct tracepoints *all, const char *system, struct slice format)
{
	g_autofree char *text = slice_dup(format);
	const char *id = g_str_has_prefix(text, "name: ") ? strstr(text, "\nID: ") : NULL;
	const char *printing = strstr(text, "\nprint fmt:");

	if (!id || !printing)
		return;

	struct tracepoint tracepoint = {
		g_strdup(system),
		g_strndup(text + strlen("name: "), (size_t)(id - text) - strlen("name: ")),
		(uint16_t)g_ascii_strtoull(id + strlen("\nID: "), NULL, 10),
		/*
		 * How the kernel prints an event is C code, which is of no use here and hard to
		 * parse.
		 */
		.format = g_strdup_printf("%.*s\nprint fmt: \"\"\n", (int)(printing - text), text),
	};

	tracepoint.is_stack =
		g_str_equal(system, "ftrace") && g_str_equal(tracepoint.name, "kernel_stack");
	tracepoint.has_old_states =
		g_str_equal(tracepoint.name, "sched_switch") && strstr(printing, "\"x\"");
	g_ptr_array_add(all->list, g_memdup2(&tracepoint, sizeof tracepoint));
	intmap_set(&all->by_id, tracepoint.id, all->list->len);
}

/* Each line is: 0xADDRESS : "text" */
void tracepoints_add_printk_formats(struct tracepoints *all, struct slice text)
{
	g_autofree char *whole = slice_dup(text);
	g_auto(GStrv) lines = g_strsplit(whole, "\n", 0);

	for (char **line = lines; *line; line++) {
		char *rest;
		uint64_t address = g_ascii_strtoull(*line, &rest, 16);
		size_t len = strlen(rest), before = strlen(" : \"");

		if (len <= before || !g_str_has_prefix(rest, " : \""))
			continue;
		tep_register_print_string(all->tep, rest + before - 1, address);
		rest[len - 1] = '\0';
		if (g_str_has_suffix(rest, "\\n"))
			rest[len - 3] = '\0';
		intmap_set(&all->constants, address,
			   (uintptr_t)g_string_chunk_insert(all->texts, rest + before));
	}
}

static enum step_kind kind_of(const struct tracepoint *tracepoint,
			      const struct tep_format_field *field)
{
	if (field->flags & TEP_FIELD_IS_STRING && !strstr(field->type, "u8"))
		return STEP_TEXT;
	if (!field->size && strstr(field->type, "char"))
		return STEP_TEXT;
	if (field->flags & TEP_FIELD_IS_ARRAY || (field->size & (field->size - 1)) ||
	    field->size > 8 || field->size < 1)
		return STEP_INTS;
	if (has_word("func function ip parent_ip call_site", slice_of(field->name)))
		return STEP_FUNCTION;
	if (g_str_equal(field->type, "const char *") &&
	    !g_str_equal(tracepoint->system, "syscalls"))
		return STEP_CONSTANT;
	return STEP_INT;
}

static struct tracepoint_step step_for(const struct tracepoints *all,
				       const struct tracepoint *tracepoint,
				       const struct tep_format_field *field)
{
	struct tracepoint_step step = {
		field->name,
		kind_of(tracepoint, field),
		(uint32_t)field->offset,
		(uint32_t)field->size,
		field->elementsize == 2 || field->elementsize == 4 || field->elementsize == 8
			? field->elementsize
			: 1,
		field->flags & TEP_FIELD_IS_SIGNED,
		field->flags & TEP_FIELD_IS_POINTER,
		field->flags & TEP_FIELD_IS_DYNAMIC,
		field->flags & TEP_FIELD_IS_RELATIVE,
	};

	if (all->keeps_addresses && (step.kind == STEP_FUNCTION || step.kind == STEP_CONSTANT))
		step.kind = STEP_INT;
	if (all->text_start && has_word("caller_offs parent_offs", slice_of(step.name)))
		return (struct tracepoint_step){ *step.name == 'c' ? "caller" : "parent",
						 STEP_OFFSET, step.offset, step.size };
	if (step.kind == STEP_FUNCTION && g_str_equal(step.name, "func"))
		step.name = "name";
	/* The frames run to the end of the record, whatever size the field declares. */
	if (tracepoint->is_stack)
		return (struct tracepoint_step){ "callstack_kernel", STEP_INTS, step.offset, 0,
						 all->long_size };
	if (g_str_equal(tracepoint->name, "bprint") && g_str_equal(step.name, "buf"))
		step.kind = STEP_MESSAGE;
	return step;
}

static void parse(struct tracepoints *all, struct tracepoint *tracepoint)
{
	g_autofree char *format = g_steal_pointer(&tracepoint->format);

	if (tep_parse_format(all->tep, &tracepoint->parsed, format, strlen(format),
			     tracepoint->system) != 0 &&
	    !tracepoint->parsed)
		return;
	tracepoint->steps = g_array_new(FALSE, FALSE, sizeof(struct tracepoint_step));
	for (const struct tep_format_field *field = tracepoint->parsed->format.fields; field;
	     field = field->next) {
		struct tracepoint_step step = step_for(all, tracepoint, field);

		if (!tracepoint->is_stack || g_str_equal(field->name, "caller"))
			g_array_append_val(tracepoint->steps, step);
	}
}

struct tracepoint *tracepoints_find(struct tracepoints *all, uint64_t id)
{
	uint64_t place = intmap_get(&all->by_id, id);
	struct tracepoint *tracepoint = place ? all->list->pdata[place - 1] : NULL;

	if (G_UNLIKELY(tracepoint && tracepoint->format))
		parse(all, tracepoint);
	return tracepoint && tracepoint->steps ? tracepoint : NULL;
}

static void load_kallsyms(struct tracepoints *all)
{
	if (all->kallsyms && !all->has_parsed_kallsyms)
		tep_parse_kallsyms(all->tep, all->kallsyms);
	all->has_parsed_kallsyms = true;
}

static const char *function_at(struct tracepoints *all, uint64_t address)
{
	load_kallsyms(all);
	return tep_find_function(all->tep, address);
}

/* The library reads strings to their end, so it gets a copy of the record with zeros after it. */
static void pack_message(struct tracepoints *all, struct slice record, struct bytes *out)
{
	g_autofree char *copy =
		memcpy(g_malloc0(record.len + 2 * sizeof(uint64_t)), record.text, record.len);
	struct tep_record own = { .data = copy, .size = (int)record.len };
	struct trace_seq text;

	load_kallsyms(all);
	trace_seq_init(&text);
	tep_print_event(all->tep, &text, &own, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&text);

	const char *colon = strstr(g_strchomp(text.buffer), ": ");
	const char *message = colon ? colon + strlen(": ") : text.buffer;

	bytes_append(out, message, strlen(message) + 1);
	trace_seq_destroy(&text);
}

void tracepoints_add_kallsyms(struct tracepoints *all, struct slice text)
{
	g_free(all->kallsyms);
	all->kallsyms = text.len ? slice_dup(text) : NULL;

	const char *line = all->kallsyms ? strstr(all->kallsyms, " _stext\n") : NULL;

	while (line && line > all->kallsyms && line[-1] != '\n')
		line--;
	all->text_start = line ? g_ascii_strtoull(line, NULL, 16) : 0;
}

const char *tracepoints_kallsyms(const struct tracepoints *all)
{
	return all->kallsyms;
}

const GPtrArray *tracepoints_list(const struct tracepoints *all)
{
	return all->list;
}

void tracepoints_name_initcalls(struct tracepoints *all, initcall_namer rename, void *data)
{
	all->rename = rename;
	all->rename_data = data;
}

static struct field *field_for(const struct tracepoint_step *step)
{
	bool is_list = step->kind == STEP_INTS;

	if (!is_list && step->kind != STEP_INT)
		return field_new(step->name, FIELD_STRING, 0);

	struct field *number =
		field_new(is_list ? "" : step->name,
			  step->is_signed && !is_list ? FIELD_SIGNED : FIELD_UNSIGNED,
			  is_list ? step->element : step->size);
	struct field *list = is_list ? field_new(step->name, FIELD_LIST, 0) : NULL;

	number->hex = is_list || step->is_hex;
	if (list)
		field_add(list, number);
	return list ? list : number;
}

void tracepoint_lay_out(const struct tracepoint *tracepoint, struct field *layout)
{
	for (guint i = 0; i < tracepoint->steps->len; i++)
		field_add(layout,
			  field_for(&g_array_index(tracepoint->steps, struct tracepoint_step, i)));
}

/* Where a field's bytes are. Empty if they lie outside the record. */
static inline struct slice locate(const struct tracepoints *all, const struct tracepoint_step *step,
				  struct slice record)
{
	size_t offset = step->offset, len = step->size ? step->size : record.len;

	if (G_UNLIKELY(step->is_dynamic) && offset + sizeof(uint32_t) <= record.len) {
		uint64_t place = load_number((const uint8_t *)record.text + offset,
					     sizeof(uint32_t), all->is_big_endian);

		offset = (place & UINT16_MAX) + (step->is_relative ? offset + sizeof(uint32_t) : 0);
		len = place >> 16;
	}
	return offset < record.len
		       ? (struct slice){ record.text + offset, MIN(len, record.len - offset) }
		       : slice_of("");
}

static void pack_text(struct slice text, struct bytes *out)
{
	size_t len = strnlen(text.text, text.len);

	while (len && g_ascii_isspace(text.text[len - 1]))
		len--;
	bytes_append(out, text.text, len);
	bytes_little(out, 0, 1);
}

static void pack_ints(const struct tracepoints *all, struct slice bytes, size_t size,
		      struct bytes *out)
{
	size_t count = MIN(bytes.len / size, MAX_ELEMENTS);

	bytes_little(out, count, sizeof(uint32_t));
	if (!all->is_big_endian)
		bytes_append(out, bytes.text, count * size);
	for (size_t i = 0; all->is_big_endian && i < count; i++)
		bytes_little(out, load_number((const uint8_t *)bytes.text + i * size, size, true),
			     size);
}

static const char *name_address(struct tracepoints *all, enum step_kind kind, uint64_t address)
{
	struct intmap *known = kind == STEP_FUNCTION ? &all->functions : &all->constants;
	const char *name = (const char *)(uintptr_t)intmap_get(known, address);
	static char number[sizeof "0x" + 2 * sizeof address];

	if (!name && kind == STEP_FUNCTION && (name = function_at(all, address)))
		intmap_set(known, address, (uintptr_t)name);
	if (!name)
		g_snprintf(number, sizeof number, "0x%" PRIx64, address);
	return name ? name : number;
}

static void pack_name(struct tracepoints *all, const struct tracepoint *tracepoint,
		      enum step_kind kind, uint64_t address, struct bytes *out)
{
	const char *name = name_address(all, kind, address);

	if (all->rename && g_str_has_prefix(tracepoint->name, "initcall_"))
		name = all->rename(all->rename_data, name,
				   g_str_equal(tracepoint->name, "initcall_start"));
	pack_text(slice_of(name), out);
}

void tracepoint_pack(struct tracepoints *all, const struct tracepoint *tracepoint,
		     struct slice record, struct bytes *out)
{
	for (guint i = 0; i < tracepoint->steps->len; i++) {
		const struct tracepoint_step *step =
			&g_array_index(tracepoint->steps, struct tracepoint_step, i);
		struct slice bytes = locate(all, step, record);
		const uint8_t *at = (const uint8_t *)bytes.text;

		if (step->kind == STEP_INT)
			bytes_little(out, load_number(at, bytes.len, all->is_big_endian),
				     step->size);
		else if (step->kind == STEP_TEXT)
			pack_text(bytes, out);
		else if (step->kind == STEP_INTS)
			pack_ints(all, bytes, step->element, out);
		else if (step->kind == STEP_MESSAGE)
			pack_message(all, record, out);
		else if (step->kind == STEP_OFFSET)
			pack_name(all, tracepoint, STEP_FUNCTION,
				  all->text_start + (uint64_t)(int32_t)load_number(
							    at, bytes.len, all->is_big_endian),
				  out);
		else
			pack_name(all, tracepoint, step->kind,
				  load_number(at, bytes.len, all->is_big_endian), out);
	}
}

#endif
