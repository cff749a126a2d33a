#include "model/machine.h"

struct machine *machine_new(struct model *model, const struct host *host)
{
	struct machine *machine = g_malloc0(model->sizes.machine);

	machine->host = host;
	machine->cpus = g_ptr_array_new();
	machine->threads = g_hash_table_new(NULL, NULL);
	machine->events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return machine;
}

void machine_free(struct machine *machine)
{
	g_ptr_array_unref(machine->cpus);
	g_hash_table_unref(machine->threads);
	g_hash_table_unref(machine->events);
	intmap_clear(&machine->answers);
	g_free(machine);
}

bool machine_add_event(struct machine *machine, struct event_name name)
{
	if (g_hash_table_contains(machine->events, name.text))
		return false;
	g_hash_table_insert(machine->events, g_strdup(name.text), GINT_TO_POINTER(name.has_system));
	intmap_clear(&machine->answers);
	return true;
}

static bool has_event(const struct machine *machine, const char *event)
{
	GHashTableIter each;

	g_hash_table_iter_init(&each, machine->events);
	for (void *text, *has_system; g_hash_table_iter_next(&each, &text, &has_system);)
		if (event_name_is((struct event_name){ text, has_system != NULL }, event))
			return true;
	return false;
}

bool machine_declares(struct machine *machine, const char *event)
{
	uint64_t answer = intmap_get(&machine->answers, (uintptr_t)event);

	if (!answer) {
		answer = has_event(machine, event) ? ANSWER_YES : ANSWER_NO;
		intmap_set(&machine->answers, (uintptr_t)event, answer);
	}
	return answer == ANSWER_YES;
}

bool machine_meets(const struct machine *machine, const char *needs)
{
	bool has_all = true;

	for (struct slice word; next_word(&needs, &word);) {
		g_autofree char *need = slice_dup(word);

		if (g_str_equal(need, "|") && has_all)
			return true;
		if (g_str_equal(need, "|"))
			has_all = true;
		else if (g_str_equal(need, "stacks"))
			has_all &= (machine->recorded & RECORDED_NAMED_STACKS) != 0;
		else
			has_all &= has_event(machine, need);
	}
	return has_all;
}
