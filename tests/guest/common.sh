# shellcheck shell=bash
# Sourced in the guest. Leaves it with the portable program and no LTTng, as a stock server has.
install /share/in/ttop /usr/local/bin/ttop
rm -f /usr/bin/lttng /usr/bin/lttng-sessiond
export XDG_CACHE_HOME=/run/cache

# start_ttop COMMAND [OPTION...]: returns once it is tracing. Its messages go to $OUT/ttop.log.
start_ttop() {
	ttop "$@" 2>"$OUT/ttop.log" &
	ttop_pid=$!
	until grep -Eq 'recording (until|for)|watching;' "$OUT/ttop.log"; do
		kill -0 $ttop_pid
		sleep 0.05
	done
}

stop_ttop() {
	kill "$ttop_pid"
	wait "$ttop_pid" || true
}

# The scenarios call these. $RECORDER is record or watch.
start_recorder() {
	if [ "$RECORDER" = watch ]; then
		start_ttop watch -o /run/caught
	else
		start_ttop record --no-open -o /run/recorded
	fi
}

stop_recorder() {
	stop_ttop
	if [ "$RECORDER" = watch ]; then
		mv /run/caught "$OUT"
	else
		mv /run/recorded/trace.dat "$OUT"
	fi
}
