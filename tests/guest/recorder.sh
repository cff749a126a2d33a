# shellcheck shell=bash
# Runs in the guest: the recorder and the watch against a real kernel.
set +e
# shellcheck source=../support/tap.sh
TTOP_BUILD=/share/in . /share/in/tap.sh
# shellcheck source=common.sh
. /share/in/common.sh
unset TTOP_TRACEFS
tracing=/sys/kernel/tracing

leftovers() {
	ls $tracing/instances
	cat $tracing/dynamic_events
}

top_level() {
	(cd $tracing && cat tracing_on current_tracer set_event trace_clock buffer_size_kb trace_options)
}

# await FILE PATTERN
await() {
	timeout 60 sh -c "until grep -q '$2' '$1'; do sleep 0.2; done"
}

echo 1 >$tracing/events/sched/sched_process_exec/enable
before=$(top_level)
nc -l 127.0.0.1 7001 >/dev/null &
sleep 1000 3>/data/held &
sleeper=$!
has "a command is recorded" "$(ttop record --no-open -o plain -- sh -c \
	'dd if=/dev/zero of=/data/written bs=4k count=9 conv=fsync; echo hello | nc -N 127.0.0.1 7001' 2>&1)" \
	'the trace is in' '!lost'
is "nothing is left behind" "$(leftovers)" ''
is "other tracing is left alone" "$(top_level)" "$before"
has "trace-cmd reads the file" "$(trace-cmd report -i plain/trace.dat 2>&1)" \
	'sched_switch: ' '/data/written' '/data/held' '=> .*schedule' '!FAILED TO PARSE' \
	'!ttop-record-[0-9]+ .* sys_enter: '
answers "a file has its path" plain \
	"SELECT sum(bytes) FROM file_ops WHERE op = 'write' AND path = '/data/written'" 36864
answers "a thread that never ran is known" plain "SELECT comm FROM threads WHERE tid = $sleeper" sleep
has "a socket has its address" "$(ttop table sockets plain 2>&1)" '127\.0\.0\.1:7001'

start_ttop record --no-open -o killed
kill -9 "$ttop_pid"
wait "$ttop_pid" 2>/dev/null
is "kill -9 stops the tracing" "$(cat $tracing/instances/ttop_*/tracing_on)" 0
ttop record --no-open -o next --for 100ms 2>/dev/null
is "and the next run clears the rest" "$(leftovers)" ''

for signal in TERM HUP; do
	start_ttop record --no-open -o $signal
	kill -$signal "$ttop_pid"
	wait "$ttop_pid"
	is "SIG$signal leaves a trace and nothing else" "$(ls $signal/*.dat && leftovers)" $signal/trace.dat
done

start_ttop record --no-open -o first
ttop record --no-open -o second --for 100ms 2>/dev/null
stop_ttop
check "two recordings run side by side" ttop info first

has "a trigger saves a snapshot" "$(ttop record --no-open -o snapped --snapshot \
	--trigger sched_process_exec -- sleep 1 2>&1 && ls snapped/*)" 'saved a snapshot' 'trace.dat'

dd if=/dev/zero of=/dev/null bs=1 2>/dev/null &
has "the size is bounded" "$(ttop record --no-open -o bounded --max-size 5 2>&1)" \
	'has reached --max-size' 'the trace is in'
mkdir small
mount -t tmpfs -o size=80m small small
has "it stops before the disk is full" "$(ttop record --no-open -o small/full 2>&1)" \
	'is nearly full' 'the trace is in' '!No space'
check "with a whole trace" ttop info small/full
umount small
start_ttop record --no-open -o lossy
kill -STOP "$ttop_pid"
until grep -q '^overrun: [1-9]' $tracing/instances/ttop_*/per_cpu/*/stats; do sleep 0.5; done
kill -CONT "$ttop_pid"
stop_ttop
has "lost events are reported" "$(cat "$OUT/ttop.log")" '[0-9] events were lost'
pkill -x dd

chmod 777 .
has "without root it says what is needed" "$(setpriv --reuid 1000 --regid 1000 --clear-groups \
	ttop record --no-open -o mine --for 1s 2>&1)" 'needs root, so run this with sudo'

# catches TRIGGER REASON COMMAND: the command makes the watch save a snapshot for that reason.
catches() {
	rm -rf caught
	start_ttop watch -o caught --window 1s --on "$1"
	sh -c "$3" >/dev/null 2>&1
	await "$OUT/ttop.log" 'caught /'
	stop_ttop
	has "watch --on $1" "$(ttop caught && ls caught/* && cat "$OUT/ttop.log")" "$2" report.md trace.dat
}

catches crash 'sig=11' 'sh -c "kill -SEGV \$\$"'
catches latency=100ms 'latency_us=[0-9]{6}' \
	'taskset 1 sh -c "sleep 0.2 & exec chrt -f 2 timeout 0.6 chrt -f 1 sh -c \"while :; do :; done\""'
catches 'kmsg=no [a-z]+ left' 'no luck left' 'echo no luck left >/dev/kmsg'
catches 'event=signal_generate if sig == 28' 'sig=28' 'kill -WINCH $$'
catches cpu=30% 'cpu pressure was' 'stress-ng --cpu 6 -t 3'
echo 1 >/proc/sys/kernel/hung_task_timeout_secs
catches hung 'blocked for more' 'fsfreeze -f /data; touch /data/late & sleep 4; fsfreeze -u /data'
is "the watch leaves nothing behind" "$(leftovers)" ''

mount -t securityfs security /sys/kernel/security
echo confidentiality >/sys/kernel/security/lockdown
has "under lockdown it says what is needed" "$(ttop record --no-open -o locked --for 1s 2>&1)" \
	'locked down'
