#include "report/template.h"

#include "analysis/stacks.h"
#include "base/units.h"

#define TOLD_FRAMES 3

struct filling {
	GString *out;
	struct store *store;
	const struct finding *finding;
	slot_filler extra;
};

static void put_thread(const struct filling *filling, int64_t thread)
{
	if (thread)
		thread_describe(filling->out, filling->store, thread);
}

static void put_frames(const struct filling *filling)
{
	const struct instance *worst = &filling->finding->worst;
	struct clue_record clue = { worst->head, .evidence = worst->evidence,
				    .frames = worst->frames };
	g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(uint32_t));

	stack_of_clue(filling->store, &clue, sites);
	stack_render(filling->store, g_array_set_size(sites, MIN(sites->len, TOLD_FRAMES)),
		     NOTATION_PLAIN, filling->out);
}

static void put_figure(const struct filling *filling, int64_t figure, const char *form)
{
	GString *out = filling->out;

	if (g_str_equal(form, "disk_op"))
		g_string_append(out, disk_op_names[CLAMP(figure, 0, DISK_OTHER)]);
	else if (!figure || figure == NONE)
		return;
	else if (g_str_equal(form, "time"))
		g_string_append(out, format_duration(figure).text);
	else if (g_str_equal(form, "count"))
		g_string_append(out, format_count(figure).text);
	else if (g_str_equal(form, "bytes"))
		g_string_append(out, format_bytes(figure).text);
	else if (g_str_equal(form, "percent"))
		g_string_append_printf(out, "%" PRId64 "%%", figure);
	else if (g_str_equal(form, "name"))
		g_string_append(out, store_name_or(filling->store, figure, ""));
	else if (g_str_equal(form, "thread"))
		put_thread(filling, figure);
	else
		g_assert_not_reached();
}

static bool put_of_instance(const struct filling *filling, const char *slot)
{
	const struct instance *worst = &filling->finding->worst;
	const struct head *head = &worst->head;
	GString *out = filling->out;

	if (g_ascii_isdigit(slot[0]))
		put_figure(filling, worst->figures[slot[0] - '0'], slot + 2);
	else if (g_str_equal(slot, "victim"))
		put_thread(filling, head->thread);
	else if (g_str_equal(slot, "culprit"))
		put_thread(filling, worst->culprit);
	else if (g_str_equal(slot, "other_culprit"))
		put_thread(filling, worst->culprit == head->thread ? 0 : worst->culprit);
	else if (g_str_equal(slot, "peer"))
		put_thread(filling, worst->peer);
	else if (g_str_equal(slot, "object"))
		g_string_append(out, store_name_or(filling->store, worst->object, ""));
	else if (g_str_equal(slot, "call"))
		g_string_append(out, store_string_or(filling->store, worst->call, ""));
	else if (g_str_equal(slot, "cpu"))
		g_string_append(out,
				worst->cpu < 0 ? "" : format_count(cpu_number(worst->cpu)).text);
	else if (g_str_equal(slot, "dur"))
		g_string_append(out, format_duration(head->dur).text);
	else if (g_str_equal(slot, "ts"))
		g_string_append(out, format_time(head->ts, 6, false).text);
	else if (g_str_equal(slot, "stack"))
		stack_describe(out, filling->store, stack_of_sleeper, head->thread, head->ts, "");
	else if (g_str_equal(slot, "culprit_stack"))
		stack_describe(out, filling->store, stack_of_sleeper, worst->culprit, head->ts, "");
	else if (g_str_equal(slot, "hottest"))
		samples_describe(out, filling->store, worst->culprit, head->ts,
				 head->ts + head->dur, "");
	else if (g_str_equal(slot, "frames"))
		put_frames(filling);
	else
		return false;
	return true;
}

static void put_repeats(GString *out, const struct finding *finding)
{
	g_string_append_printf(out, "; the worst of %s", format_count(finding->count).text);
	if (finding->victims > 1 && !finding->peak)
		g_string_append_printf(out, " in %s threads", format_count(finding->victims).text);
	g_string_append_printf(out, ", %s in all", format_duration(finding->total).text);
}

static bool put_of_finding(const struct filling *filling, const char *slot)
{
	const struct finding *finding = filling->finding;
	GString *out = filling->out;

	if (g_str_equal(slot, "count"))
		g_string_append(out, format_count(finding->count).text);
	else if (g_str_equal(slot, "total"))
		g_string_append(out, format_duration(finding->total).text);
	else if (g_str_equal(slot, "span"))
		g_string_append(out, format_duration(MAX(finding->to - finding->from, 1)).text);
	else if (g_str_equal(slot, "from"))
		g_string_append(out, format_time(finding->from, 6, false).text);
	else if (g_str_equal(slot, "again") && finding->count_of_all > 1)
		g_string_append_printf(out, "; %s times in all",
				       format_count(finding->count_of_all).text);
	else if (g_str_equal(slot, "repeats") && finding->count > 1)
		put_repeats(out, finding);
	else
		return g_str_equal(slot, "again") || g_str_equal(slot, "repeats");
	return true;
}

/* `text` is what stands between the braces. False if the slot is empty. */
static bool fill_slot(const struct filling *filling, struct slice text)
{
	g_autofree char *slot = slice_dup(text);
	char *fallback = strchr(slot, '|');
	size_t start = filling->out->len;

	if (fallback)
		*fallback++ = '\0';
	if (g_str_equal(slot, "if_inferred"))
		return filling->finding->worst.evidence == EVIDENCE_INFERRED;

	bool is_known = (filling->extra &&
			 filling->extra(filling->out, filling->store, filling->finding, slot)) ||
			put_of_instance(filling, slot) || put_of_finding(filling, slot);

	g_assert(is_known);
	if (filling->out->len == start && fallback)
		g_string_append(filling->out, fallback);
	return filling->out->len > start;
}

/* Fills in up to the bracket that closes this part, and moves *at past it. */
static bool fill_part(const struct filling *filling, const char **at)
{
	bool is_whole = true;

	while (**at && **at != ']') {
		size_t start = filling->out->len;
		char letter = *(*at)++;

		if (letter == '{') {
			struct slice slot = { *at, strcspn(*at, "}") };

			is_whole &= fill_slot(filling, slot);
			*at += slot.len + 1;
		} else if (letter != '[') {
			g_string_append_c(filling->out, letter);
		} else if (!fill_part(filling, at)) {
			g_string_truncate(filling->out, start);
		}
	}
	*at += **at == ']';
	return is_whole;
}

void template_fill(GString *out, struct store *store, const char *template,
		   const struct finding *finding, slot_filler extra)
{
	fill_part(&(struct filling){ out, store, finding, extra }, &template);
}

void template_fill_instance(GString *out, struct store *store, const char *template,
			    const struct instance *instance)
{
	const struct head *head = &instance->head;
	struct finding finding = { *instance,
				   .count = 1,
				   .total = head->dur,
				   .from = head->ts,
				   .to = head->ts + head->dur,
				   .victims = 1 };

	template_fill(out, store, template, &finding, NULL);
}
