# shellcheck shell=bash disable=SC2034 # the lab's own functions read the variables
# Goes at the end of the lab's incident-kernel.sh, so that ttop does the recording.
# shellcheck source=common.sh
. /share/in/common.sh

observe() {
	local up
	header
	await
	sync
	start_recorder
	[ "$(type -t prepare)" != function ] || prepare
	counters before
	read -r up _ </proc/uptime
	EPOCH=${up/./}0000000
	printf %020d "$EPOCH" 1<>/dev/shm/epoch
	sleep "$LENGTH"
	stop_recorder
	counters after
	BEGIN=$(moment "$FROM") END=$(moment "$TO")
}

trace-cmd() { :; }
