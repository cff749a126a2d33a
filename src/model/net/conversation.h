/* What is known of the requests on one socket, and of the connection under it. */
#pragma once

#include "model/io/files.h"
#include "model/net/connections.h"

/* It comes after connections_tracker and sockets_tracker, and tells each socket its ports. */
extern struct tracker conversations_tracker;

enum phase {
	PHASE_IDLE,
	PHASE_ASKING,
	PHASE_ANSWERING
};

/* Times are 0 where there is none. */
struct conversation {
	enum phase phase;
	struct request_record request;     /* unless it is idle */
	int64_t tid;                       /* of the request's thread */
	int64_t asked_at;                  /* the client's last send, or the server's first read */
	int64_t answer_began, answered_at; /* of the last answer: its first send, and its end */
	int64_t timed_out_at; /* the client's last wait for this answer that a timer ended */
	bool awaits_answer;   /* the client has tried to read it */
	bool is_side_guessed;
	uint8_t guessed_answers; /* how many it has given since, up to a few */
	uint32_t woken;          /* the thread that its last send woke */

	struct ports ports;
	uint32_t service; /* a string, or 0 */
	int64_t accepted_at;
	uint32_t acceptor;
	int64_t packet_call; /* the entry of the last call in which it sent a packet */

	/* While it connects, for tracers whose events have no packet headers. */
	GList *pending; /* its place in a queue, or NULL */
	int64_t socket_address, tried_at;
};

/* That of a socket, which is made on demand. NULL for any other file, or for none. */
struct conversation *conversation_of(struct file *file);

/* What all requests to the socket's server share: an address, a port or the socket's name. */
int64_t conversation_service(struct model *model, struct file *file);

/* Tells the connection who uses the socket. Both ends are NULL if its ports are not known. */
struct ends conversation_ends(struct model *model, struct file *file, uint32_t thread);
