#include "ui/table/table_query.h"

struct question question_copy(const struct question *question)
{
	struct question copy = *question;

	rowset_ref(copy.result);
	thread_set_ref(copy.scan.threads);
	copy.where = g_strdup(copy.where);
	copy.own_where = g_strdup(copy.own_where);
	copy.text = g_strdup(copy.text);
	copy.matches_name = g_strdup(copy.matches_name);
	copy.sort = g_strdup(copy.sort);
	return copy;
}

void question_clear(struct question *question)
{
	rowset_unref(question->result);
	thread_set_unref(question->scan.threads);
	g_free(question->where);
	g_free(question->own_where);
	g_free(question->text);
	g_free(question->matches_name);
	g_free(question->sort);
	*question = (struct question){ 0 };
}

bool question_follow(struct question *question, const struct stage *stage)
{
	struct scan scan = stage_scan(stage), *old = &question->scan;

	if (question->table->flags & TABLE_FOLLOWS_VIEW && range_is_empty(stage_selection(stage))) {
		scan.from = stage->place.view.from;
		scan.to = stage->place.view.to;
	}
	bool is_same = scan.from == old->from && scan.to == old->to &&
		       scan.threads == old->threads &&
		       (!question->table->arguments || scan.subject == old->subject);

	thread_set_ref(scan.threads);
	thread_set_unref(old->threads);
	*old = scan;
	return !is_same;
}

struct query question_query(const struct question *question, struct progress *progress)
{
	struct query query = {
		question->table, question->scan, question->where, { question->text }
	};

	query.scan.progress = progress;
	query.scan.match_count = question->match_count;
	memcpy(query.scan.matches, question->matches, sizeof question->matches);
	return query;
}

struct order question_order(const struct question *question, const struct table *table)
{
	struct order order = { 0 };

	if (question->sort && order_parse(table, question->sort, &order, NULL))
		return order;
	if (table == question->table)
		return (struct order){
			table_column(table, table->flags & TABLE_RANKED ? "rank" : "#", NULL), false
		};
	const struct column *lead = question->grouping.lead;
	g_autofree char *total = lead ? g_strconcat(lead->name, "_sum", NULL) : g_strdup("count");

	return (struct order){ table_column(table, total, NULL), true };
}

void question_set(char **text, const char *value)
{
	char *copy = value && *value ? g_strdup(value) : NULL;

	g_free(*text);
	*text = copy;
}
