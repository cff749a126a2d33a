#ifdef HAVE_BABELTRACE2

#include "input/babeltrace/graph.h"

#include "base/error.h"

#include <sys/resource.h>

struct port {
	bt_message_iterator *iterator;
	bt_message_array_const batch;
	uint64_t count, taken;
	bool ended;
};

struct graph {
	bt_graph *graph;
	uint64_t protocol;
	struct port *ports;
	size_t port_count;
	struct port *wanted; /* the one that the sink pulls from when the graph runs */
	GError *failure;
};

/* Tidies a message of the library: removes addresses, and the name of our temporary folder. */
static char *tidy(const char *cause)
{
	g_autoptr(GRegex) noise = g_regex_new(
		"(?s)\\n.*|: [a-z-]+-addr=.*| for `[^`]*/view-\\w{6}`|/[^`\"]*/view-\\w{6}/",
		G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(noise, cause, -1, 0, "", 0, NULL);
}

/* Turns the library's chain of causes into a GError with the text of the innermost. */
static bool take_error(GError **error)
{
	const bt_error *chain = bt_current_thread_take_error();
	const char *cause =
		chain && bt_error_get_cause_count(chain)
			? bt_error_cause_get_message(bt_error_borrow_cause_by_index(chain, 0))
			: "it gives no reason";

	g_autofree char *line = tidy(cause);

	fail(error, ERROR_FAILED, "libbabeltrace2: %.200s", line);
	if (chain)
		bt_error_release(chain);
	return false;
}

static struct graph *graph_of(bt_self_component_sink *sink)
{
	return bt_self_component_get_data(bt_self_component_sink_as_self_component(sink));
}

static bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *sink,
		bt_self_component_sink_configuration *config G_GNUC_UNUSED,
		const bt_value *parameters G_GNUC_UNUSED, void *data)
{
	const struct graph *graph = data;

	bt_self_component_set_data(bt_self_component_sink_as_self_component(sink), data);
	for (size_t i = 0; i < graph->port_count; i++) {
		g_autofree char *name = g_strdup_printf("%zu", i);

		if (bt_self_component_sink_add_input_port(sink, name, NULL, NULL))
			return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *sink)
{
	struct graph *graph = graph_of(sink);
	struct port *port = graph->wanted;
	bt_self_component_port_input *input = bt_self_component_sink_borrow_input_port_by_index(
		sink, (uint64_t)(port - graph->ports));
	int status = port->iterator ? 0
				    : (int)bt_message_iterator_create_from_sink_component(
					      sink, input, &port->iterator);

	if (!status)
		status = bt_message_iterator_next(port->iterator, &port->batch, &port->count);
	if (status) {
		port->count = 0;
		port->ended = status != BT_MESSAGE_ITERATOR_NEXT_STATUS_AGAIN;
	}
	if (status < 0)
		take_error(&graph->failure);
	/* Report success, so that one stream's failure does not stop the other streams. */
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
}

static const bt_component_source *add_source(struct graph *graph, const char *const *folders)
{
	const bt_component_source *source = NULL;
	const bt_plugin *plugin = NULL;
	bt_value *inputs;

	/* Skip the user's own plugin folder, since loading it would run any Python files there. */
	if (bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin))
		return NULL;
	bt_value *parameters = bt_value_map_create();

	bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
	for (; *folders; folders++)
		bt_value_array_append_string_element(inputs, *folders);
	bt_graph_add_source_component(
		graph->graph, bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs"),
		"trace", parameters, BT_LOGGING_LEVEL_NONE, &source);
	bt_value_put_ref(parameters);
	bt_plugin_put_ref(plugin);
	return source;
}

static int compare_ports(const void *a, const void *b)
{
	return strverscmp(
		bt_port_get_name(bt_port_output_as_port_const(*(const bt_port_output *const *)a)),
		bt_port_get_name(bt_port_output_as_port_const(*(const bt_port_output *const *)b)));
}

/* Sorts streams by class and then by id, as the direct reader does, so that ties break alike. */
static GPtrArray *sorted_ports(const bt_component_source *source)
{
	GPtrArray *ports = g_ptr_array_new();

	for (uint64_t i = 0; i < bt_component_source_get_output_port_count(source); i++)
		g_ptr_array_add(
			ports,
			(void *)bt_component_source_borrow_output_port_by_index_const(source, i));
	g_ptr_array_sort(ports, compare_ports);
	return ports;
}

static bool add_sink(struct graph *graph, const bt_component_source *source)
{
	bt_component_class_sink *class = bt_component_class_sink_create("ttop", sink_consume);
	g_autoptr(GPtrArray) outputs = sorted_ports(source);
	const bt_component_sink *sink;

	graph->port_count = outputs->len;
	graph->ports = g_new0(struct port, graph->port_count);
	bt_component_class_sink_set_initialize_method(class, sink_initialize);
	bool good = !bt_graph_add_sink_component_with_initialize_method_data(
		graph->graph, class, "ttop", NULL, graph, BT_LOGGING_LEVEL_NONE, &sink);

	bt_component_class_sink_put_ref(class);
	for (size_t i = 0; good && i < graph->port_count; i++)
		good = !bt_graph_connect_ports(
			graph->graph, outputs->pdata[i],
			bt_component_sink_borrow_input_port_by_index_const(sink, i), NULL);
	return good;
}

/* Raises the limit on open files, since the library keeps one open for each stream. */
static void allow_more_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

struct graph *graph_open(const char *const *folders, bool is_ctf2, GError **error)
{
	if (is_ctf2 && bt_get_maximal_mip_version() < 1) {
		fail(error, ERROR_FAILED,
		     "libbabeltrace2 reads CTF 2 only from version 2.1, and never its drafts; "
		     "install 2.1, or record with 'lttng create --trace-format=ctf-1.8'");
		return NULL;
	}
	struct graph *graph = g_new0(struct graph, 1);

	allow_more_files();
	bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
	graph->protocol = is_ctf2;
	graph->graph = bt_graph_create(graph->protocol);
	const bt_component_source *source = graph->graph ? add_source(graph, folders) : NULL;

	if (source && add_sink(graph, source))
		return graph;
	take_error(error);
	graph_free(graph);
	return NULL;
}

void graph_free(struct graph *graph)
{
	for (size_t i = 0; i < graph->port_count; i++) {
		struct port *port = &graph->ports[i];

		for (uint64_t j = port->taken ? port->taken - 1 : 0; j < port->count; j++)
			bt_message_put_ref(port->batch[j]);
		bt_message_iterator_put_ref(port->iterator);
	}
	bt_graph_put_ref(graph->graph);
	g_free(graph->ports);
	g_free(graph);
}

size_t graph_stream_count(const struct graph *graph)
{
	return graph->port_count;
}

bool graph_is_newer(const struct graph *graph)
{
	return graph->protocol > 0;
}

const bt_message *graph_next(struct graph *graph, size_t stream, GError **error)
{
	struct port *port = &graph->ports[stream];

	if (port->taken)
		bt_message_put_ref(port->batch[port->taken - 1]);
	while (port->taken == port->count) {
		port->taken = port->count = 0;
		if (port->ended)
			return NULL;
		graph->wanted = port;
		if (bt_graph_run_once(graph->graph))
			port->ended = !take_error(&graph->failure);
		if (graph->failure)
			g_propagate_error(error, g_steal_pointer(&graph->failure));
	}
	return port->batch[port->taken++];
}

#endif
