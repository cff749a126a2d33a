/* TCP waited for its timer, and then sent data again. */
#include "analysis/findings/search.h"
#include "causes/ids.h"
#include "causes/network_stalls.h"
#include "model/labels.h"

#define LONG_STALL (SECOND * 9 / 10)

enum {
	OF_SYN,
	OF_DATA,
	OF_REMOTE_CLIENT
};

/* A clue's figure. TCP also sends again what a server's starved CPU has not yet taken in. */
enum {
	SERVER
};

static void on_stall(struct model *model, const struct network_stall *stall)
{
	struct clue_record clue = clue_of_stall(stall, CAUSE_PACKET_LOSS);

	clue.proof = clue.scope == SCOPE_NONE   ? OF_REMOTE_CLIENT
		     : stall->kind == STALL_SYN ? OF_SYN
						: OF_DATA;
	clue.figures[SERVER] =
		(stall->sender.side == SIDE_SERVER ? stall->sender : stall->receiver).thread;
	if (clue.cause && stall->kind != STALL_HELD)
		clue_add(model, clue);
}

static struct tracker tracker = { .network_stalls = on_stall };

/* Every network loses a packet now and then, and a public server's clients lose many. */
static bool judge(const struct search *search G_GNUC_UNUSED, struct finding *finding)
{
	if (finding->worst.proof == OF_REMOTE_CLIENT ||
	    (finding->count_of_all < 2 && finding->total < LONG_STALL))
		finding->severity = SEVERITY_NOTE;
	finding->worst.peer = finding->worst.figures[SERVER];
	return true;
}

const struct cause cause_packet_loss = {
	.needs = "net:net_dev_queue net:netif_receive_skb | tcp:tcp_retransmit_skb",
	.tracker = &tracker,
	.covers = COVERS_WAITING,
	.threshold = 150 * MILLISECOND,
	.root = ROOT_OBJECT,
	.resource = RESOURCE_NETWORK,
	.traits = TRAIT_DOWNSTREAM,
	.judge = judge,
	.clause = "waited for TCP to send a lost packet again[, on the connection to {object}]",
	.summary = "{victim} lost {total} waiting for TCP to send lost packets again, on its "
		   "connection[ to {object}]",
	.proofs =
		(const char *const[]){
			[OF_SYN] =
				"the SYN of {victim} got no answer, and was sent again after {dur}",
			[OF_DATA] = "data on the connection of {victim} was not acknowledged, and "
				    "was sent again after {dur}",
			[OF_REMOTE_CLIENT] =
				"data between {victim} and a client was sent again after {dur}",
			NULL,
		},
	.advice = "Look for drops on the way to {object|the peer}: firewall counters, ip -s link, "
		  "nstat TcpRetransSegs",
	.subject = "lost packets",
	.manual = "A packet was lost, and TCP waited for its timer before it sent it again. The "
		  "object is the server's address. One short loss is a note, and so are the losses "
		  "of clients on other machines.",
};
