#include "index/clock_events.h"

#include "dialect/contexts.h"
#include "dialect/fields.h"

static const struct {
	const char *event;
	struct field_spec fields[2];
} events[] = {
	[CLOCK_PACKET_IN] = { "net:netif_receive_skb" },
	[CLOCK_PACKET_OUT] = { "net:net_dev_queue" },
	[CLOCK_SWITCH] = { "sched:sched_switch", { { "next_pid", AS_TID } } },
	[CLOCK_VECTOR] = { "irq_vectors:vector_entry", { { "vector" } } },
	[CLOCK_VM_ENTRY] = { "kvm:kvm_entry" },
	[CLOCK_VM_EXIT] = { "kvm:kvm_exit", { { "?vcpu_id" } } },
	[CLOCK_VM_INJECT] = { "kvm:kvm_inj_virq", { { "irq vector" } } },
};

struct clock_event clock_event_bind(const struct source *source, const struct event_class *class)
{
	struct event_name name = event_name_of(source, class->name, class);
	const struct field *tid = contexts_bind(class, name).tid;
	struct bound_fields fields;

	for (enum clock_event_kind kind = CLOCK_OTHER + 1; kind < G_N_ELEMENTS(events); kind++)
		if (event_name_is(name, events[kind].event) &&
		    fields_bind(class, events[kind].fields, &fields))
			return (struct clock_event){ kind, fields.at[0], tid };
	return (struct clock_event){ CLOCK_OTHER, NULL, tid };
}
