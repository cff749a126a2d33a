# shellcheck shell=bash
# Goes at the end of the lab's incident-services.sh, so that ttop does the recording.
# shellcheck source=common.sh
. /share/in/common.sh

trace_start() {
	background
	nstat -n
	header
	sync
	start_recorder
	"${BEFORE_START:-:}"
	printf 1 1<>"$RUN/stage"
}

eval "lab_$(declare -f trace_stop)"

trace_stop() {
	printf 2 1<>"$RUN/stage"
	stop_recorder
	lab_trace_stop
}

trace-cmd() { :; }
