#include "ui/table/table_query.h"

struct table_query table_query_copy(const struct table_query *query)
{
	struct table_query copy = *query;

	rowset_ref(copy.result);
	thread_set_ref(copy.scan.threads);
	copy.where = g_strdup(copy.where);
	copy.own_where = g_strdup(copy.own_where);
	copy.text = g_strdup(copy.text);
	copy.matches_name = g_strdup(copy.matches_name);
	copy.sort = g_strdup(copy.sort);
	return copy;
}

void table_query_clear(struct table_query *query)
{
	rowset_unref(query->result);
	thread_set_unref(query->scan.threads);
	g_free(query->where);
	g_free(query->own_where);
	g_free(query->text);
	g_free(query->matches_name);
	g_free(query->sort);
	*query = (struct table_query){ 0 };
}

bool table_query_follow(struct table_query *query, const struct ui_state *ui)
{
	struct scan scan = ui_scan(ui), *old = &query->scan;

	if (query->table->flags & TABLE_FOLLOWS_VIEW && range_is_empty(ui_selection(ui))) {
		scan.from = ui->place.view.from;
		scan.to = ui->place.view.to;
	}
	bool is_same = scan.from == old->from && scan.to == old->to &&
		       scan.threads == old->threads &&
		       (!query->table->arguments || scan.subject == old->subject);

	thread_set_ref(scan.threads);
	thread_set_unref(old->threads);
	*old = scan;
	return !is_same;
}

struct query table_query_borrow(const struct table_query *query, struct progress *progress)
{
	struct query borrowed = { query->table, query->scan, query->where, { query->text } };

	borrowed.scan.progress = progress;
	borrowed.scan.match_count = query->match_count;
	memcpy(borrowed.scan.matches, query->matches, sizeof query->matches);
	return borrowed;
}

struct order table_query_order(const struct table_query *query, const struct table *table)
{
	struct order order = { 0 };

	if (query->sort && order_parse(table, query->sort, &order, NULL))
		return order;
	if (table == query->table)
		return (struct order){
			table_column(table, table->flags & TABLE_RANKED ? "rank" : "#", NULL), false
		};
	const struct column *lead = query->grouping.lead;
	g_autofree char *total = lead ? g_strconcat(lead->name, "_sum", NULL) : g_strdup("count");

	return (struct order){ table_column(table, total, NULL), true };
}

void table_query_set(char **text, const char *value)
{
	char *copy = value && *value ? g_strdup(value) : NULL;

	g_free(*text);
	*text = copy;
}
