#include "analysis/findings/roots.h"

#include "analysis/cause.h"
#include "analysis/thresholds.h"
#include "analysis/tree.h"

/* Trouble is over, or has begun, about this long before or after its first and last instance. */
#define SLACK (250 * MILLISECOND)
/*
 * Of two causes of one shortage, the earlier in the list wins unless the other is this much worse.
 */
#define PRECEDENCE_RATIO 3

static const struct thread_entry *thread_of(const struct search *search, int64_t id)
{
	return catalog_thread(search->store->catalog, id);
}

static bool are_kin(const struct search *search, int64_t a, int64_t b)
{
	return is_same_program(thread_of(search, a), thread_of(search, b));
}

/* A symptom has the cause of its path, where any other finding has a cause of its own. */
static bool is_symptom(const struct finding *finding)
{
	return finding->kind <= FINDING_SLOW_REQUEST;
}

static bool is_of_cause(const struct finding *finding)
{
	return finding->worst.cause && !is_symptom(finding);
}

static bool overlaps(const struct finding *finding, int64_t from, int64_t to)
{
	return finding->from - SLACK < to && from < finding->to + SLACK;
}

static bool worst_overlaps(const struct finding *finding, const struct finding *other)
{
	const struct head *head = &finding->worst.head;

	return overlaps(other, head->ts, head->ts + head->dur);
}

/* One delay can be found in several ways, and again in the thread that passed it on. */
static bool is_echo(const struct finding *finding, const struct finding *earlier)
{
	const struct head *own = &finding->worst.head, *other = &earlier->worst.head;
	int64_t shared = MIN(own->ts + own->dur, other->ts + other->dur) - MAX(own->ts, other->ts);
	bool is_relayed = earlier->worst.proof != EPISODE_LOCK &&
			  earlier->worst.proof != EPISODE_DISK_SLEEP &&
			  own->thread == earlier->part.longest.head.thread;

	return finding->kind <= FINDING_READY_WHILE_IDLE &&
	       earlier->kind <= FINDING_READY_WHILE_IDLE && shared > own->dur / 2 &&
	       (own->thread == other->thread || is_relayed);
}

/*
 * A real-time thread's symptom names its deadline and its rivals, which the cause's row does not.
 */
static bool says_more(const struct search *search, const struct finding *symptom,
		      const struct finding *cause)
{
	return is_real_time_program(search, &symptom->worst) ||
	       (symptom->kind == FINDING_SLOW_SPAN && cause->severity == SEVERITY_NOTE) ||
	       (cause_has(cause->worst.cause, TRAIT_EVERYDAY) && cause->severity == SEVERITY_NOTE);
}

static bool is_symptom_of(const struct finding *symptom, const struct finding *cause)
{
	return is_symptom(symptom) && is_of_cause(cause) &&
	       symptom->worst.cause == cause->worst.cause && worst_overlaps(symptom, cause);
}

/* What a problem's culprit suffers or does meanwhile is part of that problem. */
static bool is_about_culprit(const struct search *search, const struct finding *finding,
			     const struct finding *problem)
{
	bool is_doing = finding->kind == FINDING_FIXED_SLEEP;

	return is_of_cause(problem) && problem->severity == SEVERITY_PROBLEM &&
	       (is_doing || is_symptom(finding)) &&
	       !is_real_time_program(search, &finding->worst) && worst_overlaps(finding, problem) &&
	       are_kin(search, is_doing ? finding->worst.culprit : finding->worst.head.thread,
		       problem->worst.culprit);
}

static bool has_same_root(const struct search *search, const struct finding *a,
			  const struct finding *b)
{
	enum resource resource = causes[a->worst.cause]->resource;
	bool is_one_resource = resource && resource == causes[b->worst.cause]->resource;
	bool is_self_blame = are_kin(search, a->worst.culprit, a->worst.head.thread) ||
			     are_kin(search, b->worst.culprit, b->worst.head.thread);

	if (a->worst.cause == b->worst.cause || !overlaps(a, b->from, b->to))
		return false;
	if (are_kin(search, a->worst.culprit, b->worst.culprit))
		return is_one_resource || (!is_self_blame && a->severity == SEVERITY_PROBLEM);
	return is_one_resource && are_kin(search, a->worst.head.thread, b->worst.head.thread);
}

/* Others whom a problem's culprit held up at the same time are its victims too. */
static bool is_fellow_victim(const struct search *search, const struct finding *finding,
			     const struct finding *problem)
{
	return is_symptom(finding) && finding->severity == SEVERITY_NOTE &&
	       problem->severity == SEVERITY_PROBLEM && worst_overlaps(finding, problem) &&
	       are_kin(search, finding->worst.culprit, problem->worst.culprit) &&
	       !is_real_time_program(search, &finding->worst);
}

/* Whether the thread is of a program that the finding holds up or blames. */
static bool involves(const struct search *search, const struct finding *finding, int64_t thread)
{
	bool is_involved = are_kin(search, thread, finding->worst.culprit) ||
			   are_kin(search, thread, finding->worst.peer);

	for (size_t i = 0; i < PROOF_ROWS && finding->proofs[i].head.id; i++)
		is_involved |= are_kin(search, thread, finding->proofs[i].head.thread);
	return is_involved;
}

static bool is_downstream(const struct finding *finding)
{
	return is_of_cause(finding) && cause_has(finding->worst.cause, TRAIT_DOWNSTREAM);
}

/* A problem that holds a server up explains why that server's clients wait. */
static bool is_upstream(const struct search *search, const struct finding *problem,
			const struct finding *finding)
{
	bool is_request = finding->kind == FINDING_SLOW_REQUEST;

	if (!is_of_cause(problem) || problem->severity != SEVERITY_PROBLEM ||
	    !worst_overlaps(finding, problem) || !(is_request || is_downstream(finding)) ||
	    (is_downstream(problem) && finding->severity == SEVERITY_PROBLEM && !is_request))
		return false;
	return involves(search, problem, finding->worst.peer) ||
	       (is_request && (involves(search, problem, finding->worst.head.thread) ||
			       involves(search, problem, finding->part.longest.head.thread)));
}

static bool outweighs(const struct finding *a, const struct finding *b)
{
	if (a->severity != b->severity ||
	    causes[a->worst.cause]->resource != causes[b->worst.cause]->resource)
		return compare_findings(a, b) <= 0;
	return a->worst.cause < b->worst.cause ? a->score >= b->score / PRECEDENCE_RATIO
					       : b->score < a->score / PRECEDENCE_RATIO;
}

static bool explains(const struct search *search, const struct finding *root,
		     const struct finding *other)
{
	if (is_upstream(search, root, other))
		return true;
	/* A program's own doing only explains the requests that were waiting for that program. */
	if (is_symptom_of(other, root) && cause_has(root->worst.cause, TRAIT_OWN_DOING))
		return are_kin(search, root->worst.culprit, other->part.longest.victim);
	if (is_symptom_of(other, root))
		return !says_more(search, other, root);
	if (is_symptom_of(root, other))
		return says_more(search, root, other) && other->peak &&
		       are_kin(search, root->worst.head.thread, other->worst.head.thread);
	if (is_about_culprit(search, other, root) || is_fellow_victim(search, other, root))
		return true;
	if (is_of_cause(root) && is_of_cause(other))
		return !is_upstream(search, other, root) && has_same_root(search, root, other) &&
		       outweighs(root, other);
	return root < other && is_echo(other, root);
}

/*
 * The cause that has at least half of the worst wait's path, if it outranks the wait's own; or 0.
 */
static int64_t cause_behind(const struct search *search, const struct finding *finding)
{
	const struct head *head = &finding->worst.head;
	g_autoptr(GArray) parts = path_parts(search->store, head->thread, head->ts,
					     head->ts + head->dur, search->scan->progress);
	int64_t times[MAX_CAUSES + 1] = { 0 };

	for (guint i = 0; i < parts->len; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);
		int64_t cause = part->longest.cause;

		times[cause] += part->total;
		if (cause && cause < finding->worst.cause && times[cause] >= head->dur / 2)
			return cause;
	}
	return 0;
}

static void absorb(const struct search *search, struct finding *root, const struct finding *other)
{
	bool is_request = other->kind == FINDING_SLOW_REQUEST;
	bool is_passed_on = is_of_cause(other) &&
			    cause_has(other->worst.cause, TRAIT_PASSES_ON | TRAIT_DOWNSTREAM);
	const struct instance *request = is_request ? &other->worst : &other->request;

	if (request->head.thread && request->head.dur > root->request.head.dur &&
	    !is_symptom(root) && request->head.thread != root->worst.culprit)
		root->request = *request;
	if (is_request || is_passed_on) {
		root->severity = MIN(root->severity, other->severity);
		root->score = MAX(root->score, is_request ? 0 : other->score);
	}
	if (!are_kin(search, root->worst.head.thread, other->worst.head.thread))
		root->other_victims +=
			is_request || is_passed_on || is_symptom(root) ? other->victims : 0;
	else if (is_symptom_of(other, root) && other->kind <= FINDING_LONG_DISK_SLEEP &&
		 !root->symptom && root->peak && root->kind >= FINDING_KINDS)
		root->symptom = other->kind + 1;
}

/* Absorbs the finding into one that explains it, if there is one that has not been dropped. */
static bool is_explained(const struct search *search, guint place, const bool *dropped)
{
	struct finding *all = (void *)search->findings->data, *finding = &all[place];
	int64_t behind = is_of_cause(finding) && cause_has(finding->worst.cause, TRAIT_PASSES_ON)
				 ? cause_behind(search, finding)
				 : 0;

	for (guint i = 0; i < search->findings->len; i++) {
		bool is_behind = is_of_cause(&all[i]) && all[i].worst.cause == behind &&
				 worst_overlaps(finding, &all[i]) &&
				 (all[i].severity <= finding->severity ||
				  !cause_has(behind, TRAIT_EVERYDAY));

		if (i != place && !dropped[i] &&
		    (is_behind || explains(search, &all[i], finding))) {
			absorb(search, &all[i], finding);
			return true;
		}
	}
	return false;
}

/* Tracing costs something, which only a real-time program has reason to mind. */
static bool blames_tracer(const struct search *search, const struct finding *finding)
{
	const struct thread_entry *culprit = thread_of(search, finding->worst.culprit);

	return culprit && is_tracer(search->store, culprit) &&
	       !is_real_time_program(search, &finding->worst);
}

/* A kernel thread's delay matters when it holds a program up, and then shows on that one's path. */
static bool is_kernel_note(const struct search *search, const struct finding *finding)
{
	const struct thread_entry *victim = thread_of(search, finding->worst.head.thread);
	bool is_asked_for = search->scan->threads || thresholds.late_wakeup != NONE ||
			    thresholds.real_time != NONE;

	return is_symptom(finding) && finding->kind != FINDING_SLOW_SPAN &&
	       finding->severity == SEVERITY_NOTE && victim->flags & THREAD_KERNEL && !is_asked_for;
}

void findings_rank(struct search *search)
{
	GArray *findings = search->findings;
	g_autofree bool *dropped = g_new0(bool, findings->len + 1);

	g_array_sort(findings, compare_findings);
	for (guint i = 0; i < findings->len; i++)
		dropped[i] = blames_tracer(search, &g_array_index(findings, struct finding, i)) ||
			     is_kernel_note(search, &g_array_index(findings, struct finding, i));
	/* The least go first, so that each is absorbed before the one that explains it can be. */
	for (guint i = findings->len; i--;)
		dropped[i] = dropped[i] || is_explained(search, i, dropped);
	for (guint i = findings->len; i--;)
		if (dropped[i])
			g_array_remove_index(findings, i);
	g_array_sort(findings, compare_findings);
	for (guint i = 0; i < findings->len; i++)
		g_array_index(findings, struct finding, i).worst.head.id = i + 1;
}
