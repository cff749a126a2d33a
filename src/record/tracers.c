#include "record/tracers.h"

#include "base/error.h"
#include "base/text.h"
#include "record/folder.h"
#include "record/ftrace/event_trigger.h"
#include "record/ftrace/session.h"
#include "record/held_signals.h"
#include "record/lttng/tracing.h"

#include <unistd.h>

struct tracers {
	const struct request *request;
	struct lttng *lttng; /* or NULL, like the next two */
	struct ftrace *ftrace;
	struct event_trigger *trigger;
	struct tracing tracing;
	int snapshots;
};

/* Only LTTng records what programs emit. */
static bool needs_lttng(const struct request *request, const struct profile *profile)
{
	return request->tracer == TRACER_LTTNG || !request->wants_kernel || request->wants_python ||
	       (request->wants_stacks && request->command[0]) || profile->preloads->len;
}

static bool start_lttng(struct tracers *tracers, const struct profile *profile, GError **error)
{
	const struct request *request = tracers->request;
	bool wants_kernel = request->wants_kernel && request->tracer != TRACER_FTRACE;

	tracers->tracing = (struct tracing){ tracers->lttng, request };
	return tracing_start(&tracers->tracing, profile, wants_kernel, error);
}

static void explain_no_kernel(const GError *lttng, const GError *ftrace)
{
	if (ftrace)
		complain("cannot trace the kernel with ftrace: %s", ftrace->message);
	complain("cannot trace the kernel with LTTng: %s", lttng->message);
	complain("that needs LTTng's modules (install lttng-modules-dkms, then restart "
		 "lttng-sessiond)%s; recording userspace only",
		 geteuid() == 0 ? "" : ", and root or the tracing group");
}

/* `no_lttng` is why LTTng does not run at all, if it was tried. */
static bool start_ftrace(struct tracers *tracers, const struct profile *profile,
			 const GError *no_lttng, GError **error)
{
	const GError *no_modules = tracers->tracing.kernel_failure;
	g_autoptr(GError) cause = NULL;

	if (tracers->request->tracer != TRACER_LTTNG)
		tracers->ftrace = ftrace_start(tracers->request, profile, &cause);
	if (tracers->ftrace)
		return true;
	if (no_modules) {
		explain_no_kernel(no_modules, cause);
		return true;
	}
	if (no_lttng)
		complain("cannot record with LTTng: %s", no_lttng->message);
	return fail(error, ERROR_FAILED, "cannot record with ftrace: %s",
		    cause ? cause->message : "--tracer lttng rules it out");
}

/* A name with a colon may be the kernel's or a program's. */
static bool add_trigger(struct tracers *tracers, GError **error)
{
	const struct request *request = tracers->request;
	g_autoptr(GError) cause = NULL;

	if (tracers->ftrace)
		tracers->trigger =
			event_trigger_new(request->trigger, NULL, request->is_dry, &cause);
	if (cause && !(tracers->lttng && strchr(request->trigger, ':')))
		return fail(error, ERROR_FAILED, "--trigger: %s", cause->message);
	return tracers->trigger || tracing_add_trigger(&tracers->tracing, error);
}

static bool start(struct tracers *tracers, const struct profile *profile, GError **error)
{
	const struct request *request = tracers->request;
	bool is_needed = needs_lttng(request, profile);
	g_autoptr(GError) no_lttng = NULL;

	if (is_needed || request->tracer == TRACER_AUTO)
		tracers->lttng = lttng_open(
			request->is_dry, request->wants_kernel && request->tracer != TRACER_FTRACE,
			is_needed ? error : &no_lttng);
	if (tracers->lttng ? !start_lttng(tracers, profile, error) : is_needed)
		return false;

	bool lacks_kernel =
		request->wants_kernel && (!tracers->lttng || tracers->tracing.kernel_failure ||
					  request->tracer == TRACER_FTRACE);

	/* The trigger comes last, or it could use its one snapshot on an empty buffer. */
	return (!lacks_kernel || start_ftrace(tracers, profile, no_lttng, error)) &&
	       (!request->trigger || add_trigger(tracers, error));
}

static bool close_all(struct tracers *tracers, GError **error)
{
	bool good = !tracers->lttng || tracing_finish(&tracers->tracing, error);

	event_trigger_free(tracers->trigger);
	ftrace_close(tracers->ftrace);
	if (tracers->lttng)
		lttng_close(tracers->lttng);
	g_free(tracers);
	return good;
}

struct tracers *tracers_start(const struct request *request, const struct profile *profile,
			      GError **error)
{
	struct tracers *tracers = g_new0(struct tracers, 1);

	tracers->request = request;
	if (start(tracers, profile, error))
		return tracers;
	close_all(tracers, error);
	return NULL;
}

bool tracers_have_kernel(const struct tracers *tracers)
{
	return tracers->ftrace || tracers->tracing.has_kernel;
}

int64_t tracers_deadline(const struct tracers *tracers)
{
	return tracers->ftrace ? monotonic_now() + DRAIN_PERIOD : FOREVER;
}

bool tracers_poll(struct tracers *tracers)
{
	g_autofree char *fired = tracers->trigger ? event_trigger_poll(tracers->trigger) : NULL;
	g_autoptr(GError) cause = NULL;

	/* It fires only once, since a frequent event would fill the disk with snapshots. */
	if (fired) {
		g_clear_pointer(&tracers->trigger, event_trigger_free);
		tracers_snapshot(tracers);
	}
	if (tracers->ftrace && !ftrace_drain(tracers->ftrace, &cause))
		complain("the recording ends here: %s", cause->message);
	return !cause;
}

static bool save_ftrace(struct tracers *tracers, GError **error)
{
	const struct request *request = tracers->request;
	g_autofree char *folder =
		request->is_snapshot
			? g_strdup_printf("%s/ftrace-%d", request->folder, ++tracers->snapshots)
			: g_strdup(request->folder);

	return !tracers->ftrace || request->is_dry || ftrace_save(tracers->ftrace, folder, error);
}

void tracers_snapshot(struct tracers *tracers)
{
	g_autoptr(GError) error = NULL;
	bool good = save_ftrace(tracers, &error) &&
		    (!tracers->lttng || tracing_snapshot(&tracers->tracing, NULL, &error));

	complain("%s", good ? "saved a snapshot" : error->message);
}

bool tracers_save_window(struct tracers *tracers, const char *folder, int64_t window,
			 GError **error)
{
	if (tracers->ftrace && !ftrace_save_window(tracers->ftrace, folder, window, error))
		return false;
	if (tracers->lttng && !tracing_snapshot(&tracers->tracing, folder, error))
		return false;
	folder_save_symbols(folder);
	return true;
}

bool tracers_finish(struct tracers *tracers, GError **error)
{
	bool good = tracers->request->is_watch || save_ftrace(tracers, error);

	return close_all(tracers, error) && good;
}
