#include "input/formats/ftrace/bodies.h"

#include "base/take.h"
#include "dialect/abi.h"
#include "dialect/names.h"
#include "input/formats/ftrace/fields.h"
#include "input/formats/ftrace/templates.h"

/* Any word before a colon may be taken for a name, so only this many are remembered. */
#define MOST_KINDS 20000

enum style {
	BY_TEMPLATE,
	AS_PAIRS,
	AS_ARGUMENTS,
	AS_RESULT,
	AS_INITCALL
};

struct kind {
	char *name; /* as it is stored */
	size_t len;
	enum style style;
	const char *const *templates;
	bool is_raw_entry, is_exec;
};

static void kind_free(void *kind)
{
	g_free(((struct kind *)kind)->name);
	g_free(kind);
}

struct bodies bodies_new(struct recording *recording)
{
	return (struct bodies){ recording, .kinds = g_ptr_array_new_with_free_func(kind_free) };
}

void bodies_clear(struct bodies *bodies)
{
	intmap_clear(&bodies->places);
	intmap_clear(&bodies->calls);
	g_ptr_array_unref(bodies->kinds);
}

static struct kind *kind_new(struct slice printed, const char *text)
{
	g_autofree char *name = slice_dup(printed);
	const char *bare = strchr(name, ':') ? strchr(name, ':') + 1 : name;
	struct kind kind = {
		bare != name
			? g_strdup(name)
			: ftrace_event_name(g_str_has_prefix(text, "vector=") ? "irq_vectors" : "",
					    name),
		.templates = templates_for(slice_of(bare)),
		.is_raw_entry = g_str_equal(bare, "sys_enter"),
		.is_exec = g_str_equal(bare, "sched_process_exec"),
	};

	kind.len = strlen(kind.name);
	kind.style = kind.templates                         ? BY_TEMPLATE
		     : g_str_has_prefix(bare, "sys_enter_") ? AS_ARGUMENTS
		     : g_str_has_prefix(bare, "sys_exit_")  ? AS_RESULT
		     : g_str_has_prefix(bare, "initcall_")  ? AS_INITCALL
							    : AS_PAIRS;
	return g_memdup2(&kind, sizeof kind);
}

static const struct kind *kind_of(struct bodies *bodies, struct slice name, const char *text)
{
	uint64_t key = hash_bytes(0, name.text, name.len), place = intmap_get(&bodies->places, key);

	if (!place && bodies->kinds->len < MOST_KINDS) {
		g_ptr_array_add(bodies->kinds, kind_new(name, text));
		intmap_set(&bodies->places, key, place = bodies->kinds->len);
	}
	return place ? bodies->kinds->pdata[place - 1] : NULL;
}

/* The text does not name the architecture, but the number of the call that runs a program tells. */
static void watch_for_exec(struct bodies *bodies, const struct kind *kind, int64_t tid,
			   const char *text)
{
	int64_t number;

	if (kind->is_raw_entry && (take(&text, "NR ") || take(&text, "id=")) &&
	    take_number(&text, &number))
		intmap_set(&bodies->calls, (uint64_t)tid, (uint64_t)(uint32_t)number + 1);
	if (kind->is_exec && !bodies->recording->likely_machine)
		bodies->recording->likely_machine =
			abi_machine_by_exec((int64_t)intmap_get(&bodies->calls, (uint64_t)tid) - 1);
}

static void add_initcall(struct recording *recording, const struct line_head *head,
			 const char *function)
{
	const char *result = strstr(function, " ret=");
	g_autofree char *name = g_strndup(function, strcspn(function, "+ "));

	recording_text(recording, "name",
		       initcalls_name(recording->initcalls, name, !result, head->tid, head->ts));
	if (result)
		recording_int(recording, "ret",
			      g_ascii_strtoll(result + strlen(" ret="), NULL, 10));
}

void bodies_begin(struct recording *recording, struct slice name, const struct line_head *head)
{
	recording_start(recording, name);
	recording_thread(recording, head->tid, head->comm);
	if (head->pid != NONE)
		recording_context(recording, "pid", head->pid);
	if (head->flags != NONE)
		recording_context(recording, "common_flags", head->flags);
}

bool bodies_read(struct bodies *bodies, const struct line_head *head, struct slice name,
		 const char *text)
{
	struct recording *recording = bodies->recording;
	const struct kind *kind = kind_of(bodies, name, text);
	int64_t result;

	if (!kind)
		return false;
	bodies_begin(recording, (struct slice){ kind->name, kind->len }, head);
	watch_for_exec(bodies, kind, head->tid, text);
	if (kind->style == BY_TEMPLATE && templates_apply(recording, kind->templates, text))
		return true;
	if (kind->style == AS_ARGUMENTS && !g_str_has_prefix(text, "__syscall_nr="))
		ftrace_add_arguments(recording, text);
	else if (kind->style == AS_RESULT && take_hex(&text, &result))
		recording_int(recording, "ret", result);
	else if (kind->style == AS_INITCALL && take(&text, "func="))
		add_initcall(recording, head, text);
	else if (kind->style != BY_TEMPLATE || (strchr(text, '=') && !strstr(text, " ==> ")))
		ftrace_add_pairs(recording, text);
	else
		return false;
	return true;
}
