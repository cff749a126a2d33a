#include "record/ftrace/proc_sockets.h"

#include "dialect/packets.h"
#include "record/ftrace/proc.h"

#include <stdio.h>

#define TCP_LISTENING 10
#define UNIX_CONNECTED 3
#define WORD_DIGITS 8

struct socket_tables {
	GHashTable *namespaces; /* those that have been read */
	GHashTable *by_inode;
};

static void socket_free(void *data)
{
	struct open_socket *socket = data;

	g_free(socket->local);
	g_free(socket->peer);
	g_free(socket);
}

struct socket_tables *socket_tables_new(void)
{
	struct socket_tables tables = { g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							      NULL),
					g_hash_table_new_full(NULL, NULL, NULL, socket_free) };

	return g_memdup2(&tables, sizeof tables);
}

void socket_tables_free(struct socket_tables *tables)
{
	g_hash_table_unref(tables->namespaces);
	g_hash_table_unref(tables->by_inode);
	g_free(tables);
}

static void add(struct socket_tables *tables, const char *inode, struct open_socket socket)
{
	g_hash_table_insert(tables->by_inode, GSIZE_TO_POINTER(g_ascii_strtoull(inode, NULL, 10)),
			    g_memdup2(&socket, sizeof socket));
}

static int64_t hex(const char *text)
{
	return g_ascii_strtoll(text, NULL, 16);
}

/* An address is printed as 32-bit words in the machine's byte order, then a colon and the port. */
static char *read_endpoint(const char *text)
{
	uint32_t words[4] = { 0 };
	size_t count = MIN(strcspn(text, ":") / WORD_DIGITS, G_N_ELEMENTS(words));
	int64_t port = hex(proc_value(text, ":"));

	for (size_t i = 0; i < count; i++) {
		g_autofree char *digits = g_strndup(text + i * WORD_DIGITS, WORD_DIGITS);

		words[i] = (uint32_t)hex(digits);
	}
	return port ? format_endpoint((const uint8_t *)words, count * sizeof *words, port)
		    : g_strdup("");
}

/* The kernel lists the sockets that listen before the others. */
static void read_inet(struct socket_tables *tables, int pid, const char *kind, const char *version)
{
	g_autofree char *text = proc_read("/proc/%d/net/%s%s", pid, kind, version);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	g_autoptr(GHashTable) listening = g_hash_table_new(NULL, NULL);
	char local[48], peer[48], state[8], inode[24];

	for (char **line = lines; *line; line++) {
		if (sscanf(*line, "%*s %47s %47s %7s %*s %*s %*s %*s %*s %23s", local, peer, state,
			   inode) != 4 ||
		    !strchr(local, ':'))
			continue;

		void *port = GSIZE_TO_POINTER(hex(proc_value(local, ":")));

		add(tables, inode,
		    (struct open_socket){ kind, read_endpoint(local), read_endpoint(peer),
					  g_hash_table_contains(listening, port) &&
						  hex(state) != TCP_LISTENING });
		if (hex(state) == TCP_LISTENING)
			g_hash_table_add(listening, port);
	}
}

/* Of a connection, only the end that was accepted has a path. */
static void read_unix(struct socket_tables *tables, int pid)
{
	g_autofree char *text = proc_read("/proc/%d/net/unix", pid);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	char state[8], inode[24];
	int used = 0;

	for (char **line = lines; *line; line++)
		if (sscanf(*line, "%*s %*s %*s %*s %*s %7s %23s %n", state, inode, &used) == 2)
			add(tables, inode,
			    (struct open_socket){ "unix", g_strdup(*line + used), g_strdup(""),
						  (*line)[used] && hex(state) == UNIX_CONNECTED });
}

const struct open_socket *socket_tables_find(struct socket_tables *tables, int pid, uint64_t inode)
{
	if (!g_hash_table_contains(tables->by_inode, GSIZE_TO_POINTER(inode)) &&
	    g_hash_table_add(tables->namespaces, proc_read_link("/proc/%d/ns/net", pid))) {
		read_inet(tables, pid, "tcp", "");
		read_inet(tables, pid, "tcp", "6");
		read_inet(tables, pid, "udp", "");
		read_inet(tables, pid, "udp", "6");
		read_unix(tables, pid);
	}
	return g_hash_table_lookup(tables->by_inode, GSIZE_TO_POINTER(inode));
}
