/* Nagle's algorithm held a small write back, while the peer delayed its acknowledgement. */
#include "causes/ids.h"
#include "causes/network_stalls.h"
#include "model/labels.h"

static void on_stall(struct model *model, const struct network_stall *stall)
{
	struct clue_record clue = clue_of_stall(stall, CAUSE_DELAYED_ACK);

	clue.culprit = stall->sender.thread;
	if (clue.cause && stall->kind == STALL_HELD)
		clue_add(model, clue);
}

static struct tracker tracker = { .network_stalls = on_stall };

const struct cause cause_delayed_ack = {
	.needs = "net:net_dev_queue net:netif_receive_skb | net:net_dev_queue tcp:tcp_probe",
	.tracker = &tracker,
	.covers = COVERS_WAITING,
	.threshold = 35 * MILLISECOND,
	.root = ROOT_OBJECT,
	.resource = RESOURCE_NETWORK,
	.clause =
		"waited while a small write[ of {culprit}] was held for a delayed acknowledgement",
	.summary = "{victim} lost {total} in {count} stalls on its connection[ to {object}]: "
		   "{culprit|one side} writes a message in two parts, and the second waits for a "
		   "delayed acknowledgement",
	.proofs = (const char *const[]){ "a small write[ by {culprit}] sent no packet for {dur}, "
					 "until a bare acknowledgement came",
					 NULL },
	.advice = "Make {culprit|the writer} send each message in one write, or set TCP_NODELAY",
	.manual = "A message went out in two small writes. Nagle's algorithm held the second back, "
		  "while the peer delayed its acknowledgement of the first. The culprit is the "
		  "writer, and the object is the server's address.",
};
