#include "report/cell_words.h"

#include "analysis/cause.h"
#include "base/text.h"

/* A label must not hide a short run in the middle of a wait. */
static bool goes_on(const struct cell *first, const struct cell *next, enum lane_kind kind)
{
	if (next->is_relabelled || next->is_empty || first->is_empty ||
	    next->main_label != first->main_label)
		return false;
	return kind != LANE_THREAD ||
	       (next->leading == first->leading && next->cause == first->cause &&
		(next->busy > 0) == (first->busy > 0));
}

int cells_run_end(const struct cell *cells, int from, int count, enum lane_kind kind)
{
	int to = from + 1;

	while (to < count && goes_on(&cells[from], &cells[to], kind))
		to++;
	return to;
}

static const char *name_of(struct store *store, int64_t id)
{
	const struct thread_entry *thread = catalog_thread(store->catalog, id);

	return thread ? store_string(store, thread->name) : NULL;
}

static char *wait_label(struct store *store, const struct cell *cell, int room)
{
	const char *call =
		cell->leading == STATE_READY ? NULL : store_string(store, cell->main_label);
	const char *cause = cause_by_id(cell->cause) ? cause_names[cell->cause - 1] : NULL;
	const char *who = name_of(store, cell->peer), *core = cause ? cause : call;

	/* The waker goes first if there is no room, and then the syscall. */
	for (int parts = 2; parts >= 0; parts--) {
		g_autoptr(GString) text = g_string_new(NULL);

		if (parts && cause && call)
			g_string_printf(text, "%s: ", call);
		g_string_append(text, core ? core : "");
		if (parts == 2 && who)
			g_string_append_printf(text,
					       cause  ? " (%s)"
					       : core ? ", until %s"
						      : "until %s",
					       who);

		g_autofree char *safe = text_safe(text->str);

		if (*safe && (!parts || text_width(safe) <= room))
			return g_steal_pointer(&safe);
	}
	return NULL;
}

char *cell_label(struct store *store, const struct cell *cell, enum lane_kind kind, int room)
{
	if (kind == LANE_THREAD && !state_is_on_cpu(cell->leading))
		return wait_label(store, cell, room);

	const char *text = kind == LANE_CPU ? name_of(store, cell->main_label)
					    : store_string(store, cell->main_label);

	/* A span's name starts with its kind, which the lane's own name says too. */
	if (text && kind == LANE_COUNTER && strchr(text, ' ') && (int)strlen(text) > room)
		text = strchr(text, ' ') + 1;
	return text ? text_safe(text) : NULL;
}
