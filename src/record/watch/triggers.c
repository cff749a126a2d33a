#include "record/watch/triggers.h"

#include "base/error.h"
#include "base/text.h"

static const struct trigger_kind *const kinds[] = {
	&trigger_cpu,   &trigger_memory, &trigger_io,      &trigger_oom,
	&trigger_crash, &trigger_hung,   &trigger_latency, &trigger_log,
	&trigger_kmsg,  &trigger_fails,  &trigger_slow,    &trigger_event,
};

static const char *const defaults[] = { "oom", "crash", "hung", "memory=5%", "io=40%", "cpu=40%" };

static bool fail_unknown(const char *spec, GError **error)
{
	g_autoptr(GString) names = g_string_new("default");

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		g_string_append_printf(names, ", %s", kinds[i]->name);
	return fail(error, ERROR_USAGE, "--on takes %s, not '%s'", names->str, spec);
}

static const struct trigger_kind *kind_of(const char *spec, GError **error)
{
	g_autofree char *name = g_strndup(spec, strcspn(spec, "="));
	const char *equals = strchr(spec, '=');

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		const char *argument = kinds[i]->argument;

		if (!g_str_equal(name, kinds[i]->name))
			continue;
		if (argument ? equals && equals[1] : !equals)
			return kinds[i];
		fail(error, ERROR_USAGE, "write '--on %s%s%s'", name, argument ? "=" : "",
		     argument ? argument : "");
		return NULL;
	}
	fail_unknown(spec, error);
	return NULL;
}

bool triggers_check(char *const *specs, GError **error)
{
	for (; specs && *specs; specs++)
		if (!g_str_equal(*specs, "default") && !kind_of(*specs, error))
			return false;
	return true;
}

static void trigger_free(void *data)
{
	struct trigger *trigger = data;

	trigger->kind->stop(trigger->state);
	g_free(trigger);
}

static bool add(GPtrArray *triggers, const char *spec, bool is_default, GError **error)
{
	const struct trigger_kind *kind = kind_of(spec, error);
	void *state = kind->start(kind->name, kind->argument ? strchr(spec, '=') + 1 : NULL, error);
	struct trigger trigger = { kind, state, is_default && kind->is_level };

	if (state)
		g_ptr_array_add(triggers, g_memdup2(&trigger, sizeof trigger));
	else
		g_prefix_error(error, "--on %s: ", spec);
	return state;
}

static void add_defaults(GPtrArray *triggers)
{
	for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++) {
		g_autoptr(GError) cause = NULL;

		if (!add(triggers, defaults[i], true, &cause))
			complain("watching without %s", cause->message);
	}
}

GPtrArray *triggers_start(char *const *specs, GError **error)
{
	g_autoptr(GPtrArray) triggers = g_ptr_array_new_with_free_func(trigger_free);

	if (!specs)
		add_defaults(triggers);
	for (; specs && *specs; specs++)
		if (g_str_equal(*specs, "default"))
			add_defaults(triggers);
		else if (!add(triggers, *specs, false, error))
			return NULL;
	return g_steal_pointer(&triggers);
}
