#include "report/link_graph.h"

#include "base/text.h"
#include "base/units.h"

#define MAX_INDENT 40

struct node {
	const struct thread_entry *first;
	guint number, members;
	GPtrArray *edges;
	bool is_reached, is_shown;
};

struct edge {
	struct node *to;
	int64_t count[LINK_SIGNAL + 1], bytes[LINK_SIGNAL + 1];
};

struct graph {
	struct store *store;
	GPtrArray *nodes;
	GHashTable *by_process, *by_family, *edges;
};

static void node_free(void *node)
{
	g_ptr_array_unref(((struct node *)node)->edges);
	g_free(node);
}

static struct node *node_for(struct graph *graph, const struct thread_entry *thread)
{
	const struct thread_entry *leader = leader_of(graph->store->catalog, thread);
	struct node *node = g_hash_table_lookup(graph->by_process, leader);

	if (node)
		return node;

	const struct thread_entry *above = thread_above(graph->store->catalog, leader);
	char *family = g_strdup_printf("%d %u %d", leader->host, leader->name,
				       above ? above->id : -leader->id);

	if (!(node = g_hash_table_lookup(graph->by_family, family))) {
		node = g_new0(struct node, 1);
		*node = (struct node){ leader, graph->nodes->len, 0,
				       g_ptr_array_new_with_free_func(g_free) };
		g_ptr_array_add(graph->nodes, node);
	}
	node->members++;
	g_hash_table_insert(graph->by_family, family, node);
	g_hash_table_insert(graph->by_process, (void *)leader, node);
	return node;
}

static void add_link(struct graph *graph, const struct link_record *link)
{
	const struct thread_entry *sender =
					  catalog_thread(graph->store->catalog, link->head.thread),
				  *peer = catalog_thread(graph->store->catalog, link->peer);

	if (!sender || !peer || (uint64_t)link->kind > LINK_SIGNAL)
		return;

	struct node *from = node_for(graph, sender), *to = node_for(graph, peer);
	int64_t key = (int64_t)from->number << 32 | to->number;
	struct edge *edge = g_hash_table_lookup(graph->edges, &key);

	if (!edge) {
		edge = g_new0(struct edge, 1);
		edge->to = to;
		g_ptr_array_add(from->edges, edge);
		g_hash_table_insert(graph->edges, g_memdup2(&key, sizeof key), edge);
	}
	to->is_reached |= link->kind == LINK_FORK && from != to;
	edge->count[link->kind] = wrapping_add(edge->count[link->kind], link->count);
	edge->bytes[link->kind] = wrapping_add(edge->bytes[link->kind], link->bytes);
}

/* Safe text, for the caller to free. */
static char *node_name(const struct graph *graph, const struct node *node)
{
	const struct host_row *host =
		catalog_row(graph->store->catalog, ROWS_HOSTS, node->first->host);
	g_autoptr(GString) name = g_string_new(NULL);

	if (node->members > 1)
		g_string_printf(name, "%s x%u",
				store_string_or(graph->store, node->first->name, "unnamed"),
				node->members);
	else
		thread_describe(name, graph->store, node->first->id);
	if (node->members > 1 && host && catalog_count(graph->store->catalog, ROWS_HOSTS) > 1)
		g_string_append_printf(name, " on %s",
				       store_string_or(graph->store, host->name, "?"));
	return text_safe(name->str);
}

static char *edge_name(const struct edge *edge)
{
	GString *name = g_string_new(NULL);

	for (enum link_kind kind = 0; kind <= LINK_SIGNAL; kind++) {
		if (edge->count[kind])
			g_string_append_printf(name, "%s%s x%s", name->len ? ", " : "",
					       link_kind_names[kind],
					       format_count(edge->count[kind]).text);
		if (edge->bytes[kind])
			g_string_append_printf(name, " (%s)", format_bytes(edge->bytes[kind]).text);
	}
	return g_string_free(name, FALSE);
}

static void write_dot(FILE *file, const struct graph *graph)
{
	fputs("digraph links {\n\trankdir=LR;\n\tnode [shape=box];\n", file);
	for (guint i = 0; i < graph->nodes->len; i++) {
		const struct node *node = graph->nodes->pdata[i];
		g_autofree char *name = node_name(graph, node);
		g_autoptr(GString) label = g_string_new(name);

		g_string_replace(label, "\\", "\\\\", 0);
		g_string_replace(label, "\"", "\\\"", 0);
		g_string_replace(label, "&", "&amp;", 0);
		fprintf(file, "\tn%u [label=\"%s\"];\n", i, label->str);
		for (guint j = 0; j < node->edges->len; j++) {
			const struct edge *edge = node->edges->pdata[j];
			g_autofree char *what = edge_name(edge);

			fprintf(file, "\tn%u -> n%u [label=\"%s\"];\n", i, edge->to->number, what);
		}
	}
	fputs("}\n", file);
}

struct visit {
	struct node *node;
	guint next;
};

/* A process's branch is written once: under its parent, or at the top if that is not known. */
static void write_branch(FILE *file, const struct graph *graph, struct node *root)
{
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(struct visit));
	g_autofree char *title = node_name(graph, root);

	root->is_shown = true;
	fprintf(file, "%s\n", title);
	g_array_append_vals(stack, &(struct visit){ root }, 1);
	while (stack->len) {
		struct visit *top = &g_array_index(stack, struct visit, stack->len - 1);

		if (top->next == top->node->edges->len) {
			g_array_set_size(stack, stack->len - 1);
			continue;
		}

		const struct edge *edge = top->node->edges->pdata[top->next++];
		g_autofree char *name = edge->to == top->node && edge->to->members == 1
						? g_strdup("itself")
						: node_name(graph, edge->to);
		g_autofree char *what = edge_name(edge);

		fprintf(file, "%*s-> %s: %s\n", (int)MIN(stack->len, MAX_INDENT) * 3 - 1, "", name,
			what);
		if (edge->count[LINK_FORK] && !edge->to->is_shown) {
			edge->to->is_shown = true;
			g_array_append_vals(stack, &(struct visit){ edge->to }, 1);
		}
	}
}

static void write_tree(FILE *file, const struct graph *graph)
{
	for (int pass = 0; pass < 2; pass++)
		for (guint i = 0; i < graph->nodes->len; i++) {
			struct node *node = graph->nodes->pdata[i];

			if (!node->is_shown && node->edges->len && (pass || !node->is_reached))
				write_branch(file, graph, node);
		}
}

bool link_graph_write(FILE *file, enum graph_style style, struct cursor *links, GError **error)
{
	struct graph graph = { links->store, g_ptr_array_new_with_free_func(node_free),
			       g_hash_table_new(NULL, NULL),
			       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
			       g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL) };

	for (const int64_t *row; (row = cursor_next(links));)
		add_link(&graph, (const struct link_record *)row);

	bool good = cursor_close(links, error);

	if (good)
		(style == GRAPH_DOT ? write_dot : write_tree)(file, &graph);
	g_hash_table_unref(graph.edges);
	g_hash_table_unref(graph.by_family);
	g_hash_table_unref(graph.by_process);
	g_ptr_array_unref(graph.nodes);
	return good;
}
