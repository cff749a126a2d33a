# shellcheck shell=bash
# Sourced after tap.sh: a folder that stands in for tracefs, with tests/support/tracefs.c.
tracefs=$TTOP_TRACEFS
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}verify_asan_link_order=0
stand_in=(env "LD_PRELOAD=${build_dir:?}/tests/support/tracefs.so" ttop)

# describe_event SYSTEM/NAME ID "TYPE NAME:SIZE"...: its format, and its files in an instance.
describe_event() {
	local field offset=0
	mkdir -p {"$tracefs",instance}"/events/$1"
	touch "instance/events/$1/"{enable,filter,trigger}
	echo "${1/\//:}" >>"$tracefs/available_events"
	{
		printf 'name: %s\nID: %d\nformat:\n' "${1#*/}" "$2"
		for field in 'unsigned short common_type:2' 'unsigned char common_flags:1' \
			'unsigned char common_preempt_count:1' 'int common_pid:4' "${@:3}"; do
			printf '\tfield:%s;\toffset:%d;\tsize:%d;\tsigned:0;\n' "${field%:*}" $offset "${field#*:}"
			offset=$((offset + ${field#*:}))
			[ $offset != 8 ] || echo
		done
		printf '\nprint fmt: ""\n'
	} >"$tracefs/events/$1/format"
}

# number SIZE VALUE: its bytes, the lowest first.
number() {
	local i byte
	for ((i = 0; i < $1; i++)); do
		printf -v byte '\\x%02x' $(($2 >> 8 * i & 255))
		printf %b "$byte"
	done
}

thread() {
	printf %s "$1" && number $((16 - ${#1})) 0 && number 4 "$2" && number 4 120
}

# switch NANOSECONDS_LATER COMM TID STATE COMM TID: 68 bytes of a page.
switch() {
	number 4 $(($1 << 5 | 16)) && number 4 301 && number 4 "$3"
	thread "$2" "$3" && number 8 "$4" && thread "$5" "$6"
}

describe_kernel() {
	mkdir -p "$tracefs" instance/{options,per_cpu/cpu0}
	touch instance/{tracing_on,trace_clock,buffer_size_kb,free_buffer,trace_pipe} \
		instance/options/{overwrite,disable_on_free,irq-info}
	describe_event ftrace/kernel_stack 4 'int size:4'
	describe_event sched/sched_switch 301 'char prev_comm[16]:16' 'pid_t prev_pid:4' \
		'int prev_prio:4' 'long prev_state:8' 'char next_comm[16]:16' 'pid_t next_pid:4' \
		'int next_prio:4'
	describe_event sched/sched_waking 302 'char comm[16]:16' 'pid_t pid:4'
	describe_event raw_syscalls/sys_enter 303 'long id:8'
	describe_event signal/signal_deliver 304 'int sig:4'
	describe_event kmem/kfree 305 'void * ptr:8'
	printf '\tfield: %s;\toffset:%d;\tsize:%d;\tsigned:0;\n' 'u64 timestamp' 0 8 'local_t commit' 8 8 \
		'int overwrite' 8 1 'char data' 16 $(($(getconf PAGESIZE) - 16)) >"$tracefs/events/header_page"
	echo '# compressed entry header' >"$tracefs/events/header_event"
	printf 'entries: 0\noverrun: 0\n' >instance/per_cpu/cpu0/stats
	{
		number 8 1000000 && number 8 136
		switch 0 swapper/0 0 0 planted 4194000
		switch 7000 planted 4194000 1 swapper/0 0
	} >instance/per_cpu/cpu0/trace_pipe_raw
	truncate -s "$(getconf PAGESIZE)" instance/per_cpu/cpu0/trace_pipe_raw
}

# Forgets the last run. The new instances are copies of ./instance.
reset_tracefs() {
	rm -rf "${tracefs:?}"/{instances,removed,spare} out
	mkdir "$tracefs"/{instances,removed,spare}
	: >"$tracefs/dynamic_events"
	cp -r instance "$tracefs/spare/1"
	cp -r instance "$tracefs/spare/2"
}

# eventually COMMAND...: it succeeds sooner or later.
eventually() {
	local deadline=$((SECONDS + ${TTOP_TEST_PATIENCE:-60}))
	until "$@"; do
		[ $SECONDS -lt $deadline ] || return 1
		sleep 0.02
	done
}

# start_ttop ARGUMENT...: returns once it is tracing, into ./out. It complains to ./messages.
start_ttop() {
	: >messages
	"${stand_in[@]}" "$1" --tracer ftrace -o out "${@:2}" 2>>messages &
	ttop_pid=$!
	eventually grep -Eq 'recording until|watching;' messages
}

stop_ttop() {
	kill "-${1:-TERM}" "$ttop_pid"
	wait "$ttop_pid" 2>/dev/null
}

describe_kernel
reset_tracefs
