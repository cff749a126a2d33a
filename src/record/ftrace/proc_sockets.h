/* The addresses of the sockets that are open, from the tables in /proc/PID/net. */
#pragma once

#include "base/base.h"

struct open_socket {
	const char *kind;   /* tcp, udp or unix */
	char *local, *peer; /* "" if it has none */
	bool is_accepted;   /* it came from a listening socket */
};

struct socket_tables;

struct socket_tables *socket_tables_new(void);
void socket_tables_free(struct socket_tables *tables);

/* Reads the tables of the process's network namespace if need be. NULL if they lack the socket. */
const struct open_socket *socket_tables_find(struct socket_tables *tables, int pid, uint64_t inode);
