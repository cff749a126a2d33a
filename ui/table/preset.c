#include "ui/table/preset.h"

const struct preset shipped_presets[] = {
	{ "Path by program", "What the path's time went to", '3', "critical_path",
	  .group = "comm,state" },
	{ "Path by thread", "The same for each thread", '3', "critical_path",
	  .group = "thread,state" },
	{ "Path by reason", "Running, preempted, timer, disk, network", '3', "critical_path",
	  .group = "state,comm" },
	{ "Path in full", "Every stretch of the path", '3', "critical_path" },

	{ "Files by bytes written", "Which files were written most", '7', "file_ops",
	  .where = "op = 'write'", .group = "path", .columns = "-bytes_p50,-bytes_p99,-bytes_mean",
	  .is_featured = true },
	{ "Files by bytes read", "Which files were read most", '7', "file_ops",
	  .where = "op = 'read'", .group = "path", .columns = "-bytes_p50,-bytes_p99,-bytes_mean" },
	{ "Files by process", "Each program's files", '7', "file_ops", .group = "comm,path,op",
	  .columns = "-bytes_p50,-bytes_p99,-bytes_mean" },
	{ "File operations", "Every call on a file, pipe or socket", '7', "file_ops" },
	{ "Sockets", "Bytes and blocked time for each peer", '7', "sockets", .sort = "-blocked" },

	{ "Syscalls", "Every call", '4', "syscalls" },
	{ "Syscalls by name", "Count, errors and times of each call", '4', "syscalls",
	  .group = "name", .sort = "-on_cpu_sum", .columns = "-share" },
	{ "Syscalls by thread", "The same for each thread", '4', "syscalls", .group = "thread,name",
	  .sort = "-on_cpu_sum", .columns = "-share" },
	{ "Longest syscalls", "Every call, longest first", '4', "syscalls", .sort = "-dur",
	  .chart = "histogram" },
	{ "Failed syscalls", "Which calls failed, and how", '4', "syscalls", .where = "failed = 1",
	  .group = "name,error,path", .sort = "-count", .columns = "-failed_sum,-share",
	  .is_featured = true },

	{ "Slowest disk requests", "Which request was slowest, and whose", '8', "disk_requests",
	  .sort = "-dur", .chart = "histogram", .is_featured = true },
	{ "Disk by process", "Requests, latency and bytes", '8', "disk_requests", .group = "pid,op",
	  .columns = "-dur_mean", .chart = "time" },
	{ "Disk by file", "The same for each file", '8', "disk_requests", .group = "path,op",
	  .columns = "-dur_mean", .chart = "time" },
	{ "Disk by device", "The same for each disk", '8', "disk_requests", .group = "disk,op",
	  .columns = "-dur_mean", .chart = "time" },

	{ "Wake-up latency", "Each wake-up, slowest first", '9', "wakeups", .sort = "-dur",
	  .chart = "histogram" },
	{ "Wake-ups by thread", "Each thread's latencies", '9', "wakeups", .group = "thread",
	  .sort = "-dur_max" },
	{ "Switches", "Each context switch, with its waker", '9', "switches" },
	{ "Interrupts", "Interrupts and softirqs", '9', "irqs", .group = "name,cpu",
	  .chart = "time" },
	{ "Interrupts off", "Stalls in which a CPU took no interrupts", '9', "irq_off",
	  .sort = "-dur" },
	{ "Threads", "Each thread's time in each state", '9', "threads", .sort = "-executing" },

	{ "Top threads", "CPU, ready time and I/O of what is in view", '5', "top", .sort = "-load",
	  .chart = "cpus" },
	{ "Top processes", "The same for each process", '5', "top_processes", .sort = "-load",
	  .chart = "cpus" },
	{ "Top by delay", "The threads that waited longest for a CPU", '5', "top", .sort = "-ready",
	  .chart = "cpus" },

	{ "Events", "Every event, with its fields", '6', "events" },
	{ "Events by name", "How many there are of each", '6', "events", .group = "name",
	  .chart = "time" },

	{ "Requests", "Which requests were slowest, and why", 0, "requests", .sort = "-dur",
	  .chart = "worst", .columns = "-sent,-received,-peer_tid,-object,-outcome",
	  .is_featured = true },
	{ "Requests by latency", "Every request, under a histogram", 0, "requests", .sort = "-dur",
	  .chart = "histogram" },
	{ "Requests by service", "Count and latency for each service and peer", 0, "requests",
	  .group = "comm,side,service,peer_comm", .sort = "-dur_max", .chart = "worst" },

	{ "Spans", "Each kind of span in a program's own events", 0, "spans", .group = "name",
	  .sort = "-dur_sum", .columns = "-share,-dur_mean", .is_featured = true },
	{ "Spans by length", "Every span, longest first", 0, "spans", .sort = "-dur",
	  .chart = "histogram", .columns = "-label,+name" },
	{ "Spans by thread", "Each thread's spans", 0, "spans", .group = "thread,name",
	  .sort = "-dur_sum" },
	{ "Blocks", "Every wait, with its syscall, object and waker", 0, "blocks" },
	{ "Blocks by thread", "What each thread waits on, and for whom", 0, "blocks",
	  .group = "thread,syscall,object" },
	{ "Links", "Who talks to whom", 0, "links", .sort = "-count" },
	{ "Links as a tree", "The same by program; :save x.dot draws it", 0, "links",
	  .group = "comm,peer_comm,kind",
	  .columns = "-count,-count_mean,-count_p50,-count_p99,-count_max" },
	{ "Usage", "CPU and I/O of each process, its children, and others for it", 0, "usage",
	  .sort = "-cpu_self" },
	{ "Never freed", "Heap blocks that were never freed, by caller", 0, "allocations",
	  .where = "dur IS NULL AND evidence != 'inferred'", .group = "caller,bytes",
	  .columns = "-bytes_p50,-bytes_p99,-bytes_mean" },
	{ "Allocations", "Every block of the heap", 0, "allocations" },
	{ "Calls by function", "Count and times of each traced function", 0, "calls",
	  .group = "name" },
	{ "Calls", "Every traced call", 0, "calls" },
	{ "Stacks", "Every recorded call stack", 0, "stacks" },
	{ "VM exits", "A KVM host's exits, by reason", 0, "vm_exits", .group = "reason,thread" },
	{ "Messages", "What the kernel and the logs say", 0, "messages" },
	{ "Counters", "CPU frequency, idle states, memory, perf counters", 0, "counters" },
	{ "CPUs", "Load and run queue of each CPU", 0, "cpus" },
	{ "States", "Each stretch that a thread spent in one state", 0, "states" },
	{ "Pressure", "Time lost for want of CPU, memory, disk, network and locks", 0, "pressure",
	  .group = "resource", .measure = "stalled", .chart = "time" },
	{ "Proof", "What the trace shows of each finding", 0, "proof" },
	{ "Gaps", "Lost, damaged and unrecorded stretches", 0, "gaps" },
	{ "Hosts", "The machines in the trace", 0, "hosts" },
	{ 0 },
};

const struct preset *preset_next(const struct preset *preset)
{
	const struct preset *next = preset;

	do
		next = next[1].name ? next + 1 : shipped_presets;
	while (next->tab != preset->tab ||
	       (!next->tab && !g_str_equal(next->table, preset->table)));
	return next;
}
