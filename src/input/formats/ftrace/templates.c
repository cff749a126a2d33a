#include "input/formats/ftrace/templates.h"

#include "base/take.h"
#include "dialect/task_state.h"

#define MOST_FIELDS 12
#define MOST_ARGUMENTS 8
#define MINOR_BITS 20
#define LONGEST_COMM 64
#define LONGEST_TEXT 4096

/*
 * In a template, a space stands for any number of them, a last * for whatever is left, and {Kname}
 * for a field of one of these kinds. A field with no name is left out.
 */
enum kind {
	NUMBER = 'd',
	MICROSECONDS = 'u', /* these two become ns */
	SECONDS = 'T',
	HEX = 'x',
	HEX_LIST = 'l',
	DEVICE = 'v',
	STATE = 't',        /* in the kernel's letters */
	PLUGIN_STATE = 'p', /* in those of trace-cmd and perf */
	BEGIN = 'b',        /* the word begin or end */
	CONTEXT = 'i',      /* timerlat's */
	WORD = 'w',
	COMM = 'c',
	TEXT = 's',
};

#define PREVIOUS "prev_comm={cprev_comm} prev_pid={dprev_pid} prev_prio={dprev_prio} "
#define NEXT "next_comm={cnext_comm} next_pid={dnext_pid} next_prio={dnext_prio}*"
#define WOKEN "comm={ccomm} pid={dpid} prio={dprio} "
#define SECTORS "{dsector} + {dnr_sector} "
#define REQUEST "{vdev} {wrwbs} "
#define NOISE "start {Tstart} duration {dduration} ns"

static const struct form {
	const char *events;
	const char *templates[5];
} forms[] = {
	{ "sched_switch",
	  { PREVIOUS "prev_state={tprev_state} ==> " NEXT,
	    "{cprev_comm}:{dprev_pid} [{dprev_prio}] {pprev_state} ==> {cnext_comm}:{dnext_pid} "
	    "[{dnext_prio}]",
	    PREVIOUS "prev_state={dprev_state} " NEXT,
	    /* The wakeup tracers' own line. */
	    "{dprev_pid}: {dprev_prio}:{tprev_state} ==> [{d}] {dnext_pid}: {dnext_prio}:{t} "
	    "{snext_comm}" } },
	{ "sched_waking sched_wakeup sched_wakeup_new",
	  { WOKEN "target_cpu={dtarget_cpu}", WOKEN "success={d} target_cpu={dtarget_cpu}",
	    "{ccomm}:{dpid} [{dprio}]{s}CPU:{dtarget_cpu}",
	    "{d}: {d}:{t} + [{dtarget_cpu}] {dpid}: {dprio}:{t} {scomm}" } },
	{ "sched_process_fork",
	  { "comm={cparent_comm} pid={dparent_pid} child_comm={cchild_comm} "
	    "child_pid={dchild_pid}" } },
	{ "sched_process_exec", { "filename={sfilename} pid={dpid} old_pid={dold_pid}" } },
	{ "sys_enter", { "NR {did} ({largs})" } },
	{ "sys_exit", { "NR {did} = {dret}" } },
	{ "softirq_raise softirq_entry softirq_exit", { "vec={dvec}*" } },
	{ "block_rq_insert block_rq_issue",
	  { REQUEST "{dbytes} ({s}) " SECTORS "[{scomm}]",
	    REQUEST "{dbytes} ({s}) " SECTORS "{w} [{scomm}]" } },
	{ "block_rq_complete block_rq_requeue",
	  { REQUEST "({s}) " SECTORS "[{derror}]", REQUEST "({s}) " SECTORS "{w} [{derror}]" } },
	{ "block_bio_queue", { REQUEST SECTORS "[{scomm}]", REQUEST SECTORS "{w} [{scomm}]" } },
	{ "ipi_entry ipi_exit", { "({sreason})" } },
	{ "suspend_resume", { "{saction}[{dval}] {bstart}" } },
	{ "workqueue_execute_start workqueue_execute_end",
	  { "work struct {xwork}: function {wfunction}*", "work struct {xwork}" } },
	{ "workqueue_queue_work",
	  { "work struct={xwork} function={wfunction} workqueue={sworkqueue} req_cpu={dreq_cpu} "
	    "cpu={dcpu}" } },
	{ "console print tracing_mark_write", { "{smsg}" } },
	{ "timerlat", { "#{dseqnum} context {icontext} timer_latency {dtimer_latency} ns" } },
	{ "hwlat", { "#{dseqnum} inner/outer(us): {dduration}/{douter_duration}*" } },
	{ "osnoise",
	  { "{uruntime} {unoise} {w} {umax_sample} {dhw_count} {dnmi_count} {dirq_count} "
	    "{dsoftirq_count} {dthread_count}" } },
	{ "thread_noise", { "{ccomm}:{dpid} " NOISE } },
	{ "irq_noise softirq_noise", { "{sdesc}:{dvector} " NOISE } },
	{ "nmi_noise", { NOISE } },
};

struct capture {
	enum kind kind;
	struct slice name, text;
	int64_t number;
};

const char *const *templates_for(struct slice event)
{
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
		if (has_word(forms[i].events, event))
			return forms[i].templates;
	return NULL;
}

static bool take_device(const char **at, int64_t *device)
{
	int64_t minor;

	if (!take_int(at, device) || !take(at, ",") || !take_int(at, &minor))
		return false;
	*device = (int64_t)((uint64_t)*device << MINOR_BITS | (uint64_t)minor);
	return true;
}

static bool take_word(const char **at, struct capture *capture)
{
	struct slice word = { *at, strcspn(*at, " ") };

	*at += word.len;
	if (capture->kind == STATE || capture->kind == PLUGIN_STATE)
		capture->number = task_state_of_letters(word, capture->kind == PLUGIN_STATE);
	else if (capture->kind == BEGIN)
		capture->number = slice_is(word, "begin");
	else if (capture->kind == CONTEXT)
		capture->number = slice_is(word, "irq") ? 0 : slice_is(word, "thread") ? 1 : 2;
	return word.len;
}

/* For the kinds whose end is plain to see. */
static bool take_value(const char **at, struct capture *capture)
{
	switch (capture->kind) {
	case NUMBER:
		return take_number(at, &capture->number);
	case MICROSECONDS:
	case SECONDS:
		return take_time(at, capture->kind == SECONDS ? SECOND : MICROSECOND,
				 &capture->number);
	case HEX:
		return take_hex(at, &capture->number);
	case HEX_LIST:
		*at += strcspn(*at, ")");
		return true;
	case DEVICE:
		return take_device(at, &capture->number);
	default:
		return take_word(at, capture);
	}
}

static struct capture *match(const char *template, const char *at, struct capture *next);

/* Text is as short as lets the rest of the template fit. */
static struct capture *match_free_text(const char *template, const char *at,
				       struct capture *capture)
{
	const char *end = *template ? at : at + strlen(at);
	const char *limit = end + (capture->kind == COMM ? LONGEST_COMM : LONGEST_TEXT);

	for (struct capture *last; end <= limit; end++) {
		if (*end == *template && (last = match(template, end, capture + 1))) {
			capture->text = slice_between(at, end);
			return last;
		}
		if (!*end)
			break;
	}
	return NULL;
}

/*
 * The end of the captures that it has filled in from `next` on, or NULL if the text does not fit.
 */
static struct capture *match(const char *template, const char *at, struct capture *next)
{
	while (*template && *template != '*') {
		if (*template == ' ') {
			at = past_spaces(at);
			template ++;
			continue;
		}
		if (*template != '{') {
			if (*template ++ != *at++)
				return NULL;
			continue;
		}
		next->kind = (enum kind) template[1];
		template += 2;
		next->name = take_name(&template);
		template ++;
		if (next->kind == COMM || next->kind == TEXT)
			return match_free_text(template, at, next);
		next->text.text = at;
		if (!take_value(&at, next))
			return NULL;
		next->text.len = (size_t)(at - next->text.text);
		next++;
	}
	return *template || !*at ? next : NULL;
}

static void add_list(struct recording *recording, const char *at)
{
	int64_t values[MOST_ARGUMENTS];
	size_t count = 0;

	while (count < MOST_ARGUMENTS && take_hex(&at, &values[count]) && ++count && take(&at, ","))
		at = past_spaces(at);
	recording_ints(recording, "args", values, count);
}

static void add_capture(struct recording *recording, const struct capture *capture)
{
	if (capture->kind == WORD || capture->kind == COMM || capture->kind == TEXT)
		recording_put_text(recording, capture->name, capture->text);
	else if (capture->kind == HEX_LIST)
		add_list(recording, capture->text.text);
	else if (capture->kind == HEX)
		recording_put_hex(recording, capture->name, capture->number);
	else
		recording_put_int(recording, capture->name, capture->number);
}

bool templates_apply(struct recording *recording, const char *const *templates, const char *text)
{
	struct capture captures[MOST_FIELDS];

	for (; *templates; templates++) {
		const struct capture *end = match(*templates, text, captures);

		for (const struct capture *capture = captures; end && capture < end; capture++)
			if (capture->name.len)
				add_capture(recording, capture);
		if (end)
			return true;
	}
	return false;
}
