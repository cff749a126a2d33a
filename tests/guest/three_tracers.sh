# shellcheck shell=bash
# Goes at the end of the lab's incident-kernel.sh, so that trace-cmd and perf record beside LTTng.
eval "lttng_$(declare -f lt)"

start_others() {
	local event events=()
	mkdir -p "$OUT/others"
	echo mono >"$TRACEFS/trace_clock"
	echo 60000 >"$TRACEFS/buffer_size_kb"
	for event in $DAT_EVENTS; do
		compgen -G "$TRACEFS/events/${event/://}" >/dev/null || continue
		echo "$event" >>"$TRACEFS/set_event"
		[[ $event == *:* ]] || event+=':*'
		# perf would otherwise drown the trace in its own write() calls.
		case $event in
		raw_syscalls*) events+=(-e raw_syscalls:sys_enter --exclude-perf -e raw_syscalls:sys_exit --exclude-perf) ;;
		*) events+=(-e "$event") ;;
		esac
	done
	echo 0 >"$TRACEFS/tracing_on"
	mkfifo /run/perf-control /run/perf-ack
	perf record -q -a -k CLOCK_MONOTONIC -m 16384 -o /run/perf.data -D -1 \
		--control fifo:/run/perf-control,/run/perf-ack "${events[@]}" &
	perf=$!
	echo enable >/run/perf-control
	read -r _ </run/perf-ack
	: >"$TRACEFS/trace"
	echo 1 >"$TRACEFS/tracing_on"
}

stop_others() {
	echo 0 >"$TRACEFS/tracing_on"
	kill -INT "$perf"
	wait "$perf" || true
	trace-cmd extract -o "$OUT/others/trace.dat" >/dev/null
	cp /run/perf.data "$OUT/others"
}

lt() {
	[ "$1" != start ] || start_others
	lttng_lt "$@"
	[ "$1" != stop ] || stop_others
}
