/* The trackers that every index has. */
#include "model/counters.h"
#include "model/duplicates.h"
#include "model/io/descriptors.h"
#include "model/io/dirtiers.h"
#include "model/io/disk.h"
#include "model/io/file_changes.h"
#include "model/io/file_locks.h"
#include "model/io/files.h"
#include "model/io/wait_names.h"
#include "model/messages.h"
#include "model/net/connections.h"
#include "model/net/conversation.h"
#include "model/net/links.h"
#include "model/net/listeners.h"
#include "model/net/packets.h"
#include "model/net/pipe_requests.h"
#include "model/net/polls.h"
#include "model/net/requests.h"
#include "model/net/serving.h"
#include "model/net/sockets.h"
#include "model/process/cgroups.h"
#include "model/process/deaths.h"
#include "model/process/futexes.h"
#include "model/process/kernel_log.h"
#include "model/process/memory.h"
#include "model/sched/boosts.h"
#include "model/sched/coverage.h"
#include "model/sched/delays.h"
#include "model/sched/filter.h"
#include "model/sched/identity.h"
#include "model/sched/irq.h"
#include "model/sched/kvm.h"
#include "model/sched/noise.h"
#include "model/sched/own_switches.h"
#include "model/sched/polling.h"
#include "model/sched/process.h"
#include "model/sched/sched.h"
#include "model/sched/syscall.h"
#include "model/sched/timers.h"
#include "model/sched/waits.h"
#include "model/sites.h"
#include "model/stacks.h"
#include "model/user/calls.h"
#include "model/user/heap.h"
#include "model/user/slices.h"
#include "model/user/span_names.h"
#include "model/user/spans.h"

/* A tracker sees what those before it have made of the same event. */
struct tracker *const model_trackers[] = {
	&counters_tracker,      &sites_tracker,        &stacks_tracker,      &duplicates_tracker,
	&messages_tracker,      &kvm_tracker,          &coverage_tracker,    &identity_tracker,
	&filter_tracker,        &own_switches_tracker, &noise_tracker,       &slices_tracker,
	&process_tracker,       &irq_tracker,          &timers_tracker,      &waits_tracker,
	&syscall_tracker,       &polling_tracker,      &descriptors_tracker, &files_tracker,
	&dirtiers_tracker,      &disk_tracker,         &wait_names_tracker,  &sockets_tracker,
	&packets_tracker,       &links_tracker,        &listeners_tracker,   &connections_tracker,
	&conversations_tracker, &polls_tracker,        &serving_tracker,     &requests_tracker,
	&pipe_requests_tracker, &file_locks_tracker,   &futexes_tracker,     &file_changes_tracker,
	&cgroups_tracker,       &memory_tracker,       &deaths_tracker,      &kernel_log_tracker,
	&calls_tracker,         &heap_tracker,         &span_names_tracker,  &spans_tracker,
	&delays_tracker,        &boosts_tracker,       &sched_tracker,       NULL,
};
