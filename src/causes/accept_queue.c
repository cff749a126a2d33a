/* The server's queue of connections was full, so the kernel dropped a new one's packets. */
#include "analysis/findings/search.h"
#include "causes/ids.h"
#include "causes/network_stalls.h"
#include "model/labels.h"

/* The smallest queue holds two. */
#define LEAST_WAITING 2
/* A packet reaches the queue this soon after it is sent. */
#define DELIVERY (2 * MILLISECOND)

/* A clue's figure. */
enum {
	WAITING
};

/*
 * A firewall drops packets whatever the queue holds. An overflow drops them when it is as long as
 * it ever gets, and never those of a connection that has been accepted.
 */
static void on_stall(struct model *model, const struct network_stall *stall)
{
	if (stall->kind == STALL_HELD || stall->sender.side == SIDE_SERVER)
		return;

	struct ports ports = { stall->receiver.port, stall->sender.port };
	struct accept_queue queue =
		listeners_queue_at(stall->machine, ports, stall->from + DELIVERY);
	struct clue_record clue = clue_of_stall(stall, CAUSE_ACCEPT_QUEUE);

	if (queue.waiting < MAX(LEAST_WAITING, queue.most / 2) ||
	    (stall->kind == STALL_DATA && !queue.has_own))
		return;
	if (!clue.cause)
		clue = (struct clue_record){ { stall->from, stall->to - stall->from, queue.acceptor,
					       0 },
					     .cause = CAUSE_ACCEPT_QUEUE,
					     .scope = SCOPE_NONE,
					     .cpu = NO_CPU };
	clue.object = writer_printf(model->writer, "port %u", ports.local);
	clue.culprit = queue.acceptor;
	clue.evidence = EVIDENCE_INFERRED;
	clue.figures[WAITING] = queue.waiting;
	clue_add(model, clue);
}

static struct tracker tracker = { .network_stalls = on_stall };

static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	finding->worst.peer = finding->worst.culprit;
	return true;
}

const struct cause cause_accept_queue = {
	.needs = "net:net_dev_queue net:netif_receive_skb | tcp:tcp_retransmit_skb "
		 "sock:inet_sock_set_state",
	.tracker = &tracker,
	.covers = COVERS_WAITING,
	.threshold = 150 * MILLISECOND,
	.root = ROOT_OBJECT,
	.resource = RESOURCE_NETWORK,
	.traits = TRAIT_DOWNSTREAM,
	.judge = judge,
	.clause = "waited to connect, because the queue at {object} was full",
	.summary = "Connections to {object} were dropped because the accept queue[ of {culprit}] "
		   "was full, which cost {victim} {total}",
	.proofs =
		(const char *const[]){
			"a packet for {object} was dropped while {0:count} connections waited to "
			"be accepted, and was sent again after {dur}",
			NULL },
	.advice = "Raise the backlog of listen() and net.core.somaxconn, or accept sooner; nstat "
		  "counts TcpExtListenOverflows",
	.manual = "The listener's queue was full, so the kernel dropped the packets of a new "
		  "connection until TCP sent them again. The culprit is the listener, and the "
		  "object is its port. It takes a trace of the server's machine.",
};
