#include "analysis/findings/folds.h"

#define MAX_FOLDS 8192

/* NULL if there are too many already. */
static struct finding *finding_for(struct folds *folds, uint64_t key)
{
	uint64_t place = intmap_get(&folds->places, key);

	if (!folds->findings)
		folds->findings = g_array_new(FALSE, TRUE, sizeof(struct finding));
	if (!place && folds->findings->len == MAX_FOLDS)
		return NULL;
	if (!place) {
		place = folds->findings->len + 1;
		g_array_set_size(folds->findings, (guint)place);
		g_array_index(folds->findings, struct finding, place - 1).severity = SEVERITY_NOTE;
		intmap_set(&folds->places, key, place);
	}
	return &g_array_index(folds->findings, struct finding, place - 1);
}

/* Keeps the longest few, longest first. An unused place has an id of 0. */
static void keep_as_proof(struct finding *finding, const struct instance *instance)
{
	size_t at = PROOF_ROWS;

	while (at && (finding->proofs[at - 1].head.dur < instance->head.dur ||
		      !finding->proofs[at - 1].head.id))
		at--;
	if (at == PROOF_ROWS)
		return;
	memmove(&finding->proofs[at + 1], &finding->proofs[at],
		(PROOF_ROWS - at - 1) * sizeof *instance);
	finding->proofs[at] = *instance;
	finding->proofs[at].head.id = 1;
}

void folds_add(struct folds *folds, uint64_t key, const struct instance *instance)
{
	const struct head *head = &instance->head;
	struct finding *finding = finding_for(folds, key);
	uint64_t victim = hash_step(key, (uint64_t)head->thread);

	if (!finding)
		return;
	if (!finding->count || head->dur > finding->worst.head.dur)
		finding->worst = *instance;
	keep_as_proof(finding, instance);
	finding->from = finding->count ? MIN(finding->from, head->ts) : head->ts;
	finding->total += folds->counts_overlap_once
				  ? CLAMP(head->ts + head->dur - finding->to, 0, head->dur)
				  : head->dur;
	finding->to = MAX(finding->to, head->ts + head->dur);
	finding->count++;
	finding->amount = wrapping_add(finding->amount, instance->figures[0]);
	if (head->thread && !intmap_get(&folds->victims, victim)) {
		intmap_set(&folds->victims, victim, 1);
		finding->victims++;
	}
}

static int worst_first(const void *a, const void *b)
{
	return compare_ints(((const struct finding *)b)->worst.head.dur,
			    ((const struct finding *)a)->worst.head.dur);
}

static int greatest_total_first(const void *a, const void *b)
{
	return compare_ints(((const struct finding *)b)->total, ((const struct finding *)a)->total);
}

GArray *folds_finish(struct folds *folds, enum fold_order order)
{
	GArray *findings = folds->findings ? folds->findings
					   : g_array_new(FALSE, FALSE, sizeof(struct finding));

	g_array_sort(findings, order == BY_TOTAL ? greatest_total_first : worst_first);
	intmap_clear(&folds->places);
	intmap_clear(&folds->victims);
	folds->findings = NULL;
	return findings;
}

struct instance instance_of_episode(const struct episode_record *episode)
{
	return (struct instance){ episode->head,         .proof = episode->kind,
				  .peer = episode->peer, .object = episode->object,
				  .cpu = episode->cpu,   .call = episode->call,
				  .prio = episode->prio, .figures = { episode->value } };
}

struct instance instance_of_clue(const struct clue_record *clue)
{
	struct instance instance = { clue->head,       clue->cause,   clue->evidence,
				     clue->proof,      clue->culprit, .object = clue->object,
				     .cpu = clue->cpu, .prio = NONE,  .frames = clue->frames };

	memcpy(instance.figures, clue->figures, sizeof instance.figures);
	return instance;
}
