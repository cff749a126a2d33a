#include "store/rows.h"

#define WIDTH(type) (sizeof(struct type) / sizeof(int64_t))

G_STATIC_ASSERT(WIDTH(thread_row) <= MAX_ROW_WIDTH);

const struct row_schema row_schemas[ROW_KINDS] = {
	[ROWS_TRACE] = { "trace",
			 "start, indexed_until, expected, events, lost_events, subjects, key, "
			 "complete, setup, checked",
			 WIDTH(trace_row) },
	[ROWS_HOSTS] = { "hosts",
			 "name, kernel, tracer, cpus, covered_from, covered_to, clock_offset, "
			 "drift, accuracy, packets, early_before, early_after, runs_on",
			 WIDTH(host_row) },
	[ROWS_SOURCES] = { "sources",
			   "host, path, uuid, reader, tracer, kernel, machine, is_kernel, "
			   "clock_offset, bytes",
			   WIDTH(source_row) },
	[ROWS_CHANNELS] = { "channels", "source, blob", WIDTH(channel_row) },
	[ROWS_CLASSES] = { "classes", "channel, host, name, blob, events", WIDTH(class_row) },
	[ROWS_CPUS] = { "cpus", "vcpu", WIDTH(cpu_row) },
	[ROWS_THREADS] = { "threads",
			   "host, tid, pid, ppid, pid_evidence, vtid, vpid, former_tid, retid_ts, "
			   "parent, name, program, prio, flags, cgroup, container, ts, end_ts, "
			   "exit_ts, exit_code, exit_signal, outer_calls, inner_calls, unknown, "
			   "user, "
			   "syscall, irq, ready, sleeping, disk_sleeping, stopped, parked, idle",
			   WIDTH(thread_row) },
	[ROWS_GAPS] = { "gaps",
			"ts, dur, host, cpu, channel, kind, events, packets, detail, "
			"hides_switches",
			WIDTH(gap_row) },
	[ROWS_NOTES] = { "notes", "kind, text, count", WIDTH(note_row) },
	[ROWS_COUNTERS] = { "counters", "host, kind, name, cpu, thread, subject, first, peak",
			    WIDTH(counter_row) },
	[ROWS_LATE_NAMES] = { "late_names", "name", WIDTH(late_name_row) },
	[ROWS_SITES] = { "sites", "name, place, module, flags", WIDTH(site_row) },
	[ROWS_CHUNKS] = { "chunks",
			  "series, count, first_id, first_ts, last_ts, end_ts, longest, threads, "
			  "stretch",
			  WIDTH(chunk_row) },
	[ROWS_SUMMARIES] = { "summaries", "kind, stretch, first_ts, end_ts", WIDTH(summary_row) },
};
