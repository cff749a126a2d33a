#!/bin/bash
# run.sh LAB PROGRAM FOLDER [PART...]: tries a portable ttop in the lab's guest, and leaves the
# results in FOLDER. The parts are recorder, incidents, watch, tracers and overhead; by default, all.
# $SCENARIOS picks some of the lab's scenarios, and $LAB_CACHE the guest.
# shellcheck disable=SC2317 # the parts are called by name
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
if [ ! -x "$1/run-guest" ]; then
	echo "run.sh: '$1' is not the lab; give its folder, as in 'make check-guest LAB=DIR'" >&2
	exit 2
fi
checker=$(cd "$1/.." && pwd)/tools/try-incidents
program=$(realpath "$2")
results=$(realpath -m "$3")
parts=("${@:4}")
original=$1
lab=$results/lab
failed=0

rm -rf "$lab"
mkdir -p "$results"
cp -r "$1" "$lab"
chmod -R u+w "$lab"
cp "$program" "$lab/guest/ttop"
cp "$here/common.sh" "$here/../support/tap.sh" "$lab/guest"
cat "$here/kernel_scenarios.sh" >>"$lab/guest/incident-kernel.sh"
cat "$here/service_scenarios.sh" >>"$lab/guest/incident-services.sh"
# The scenarios name the PostgreSQL and Python of one Debian release, and a newer guest has others.
# shellcheck disable=SC2016 # the guest expands it
sed -i -E 's,postgresql/15/,postgresql/$(ls /usr/lib/postgresql)/,' "$lab"/guest/incident-*.sh
sed -i -E 's/python3\.11/python3/' "$lab"/scenarios/incidents/*.sh

# play RECORDER SCENARIO [NAME=VALUE...]: the results go to $results/RECORDER/SCENARIO.
play() {
	local tracer=dat folder=$results/$1/$2
	if grep -q incident-services "$lab/scenarios/incidents/$2.sh"; then tracer=ftrace; fi
mkdir -p "$results/$1"
	# The emulator now and then hangs the guest, so a scenario gets a second try.
	for _ in 1 2; do
		rm -rf "$folder" "$folder.tar.xz"
		"$lab/record-incident" "$2" "$folder" "TRACER=$tracer" "RECORDER=$1" LIMIT=120 "${@:3}" \
			</dev/null >"$folder.log" 2>&1 && return
	done
	echo "$2 did not run to its end; see $folder.log" && false
}

part_recorder() {
	"$lab/run-guest" -t 400 -i "$lab/guest" "$here/recorder.sh" "$results/recorder" |
		tee "$results/recorder.log" && ! grep -q '^not ok' "$results/recorder.log"
}

part_overhead() {
	"$lab/run-guest" -t 900 -i "$lab/guest" "$here/overhead.sh" "$results/overhead"
}

part_incidents() {
	local scenario status=0
	for scenario in ${SCENARIOS:-$(basename -s .sh "$lab"/scenarios/incidents/*.sh)}; do
		play record "$scenario" || status=1
	done
	"$checker" --ttop "$program" --incidents "$results/record" && return "$status"
}

# watch_for SCENARIO CAUSES: a catch has one of the causes; or, given none, there is no catch.
watch_for() {
	local caught
	play watch "$1" "${@:3}" || return
	caught=$("$program" --format csv "$results/watch/$1/caught" | tail -n +2)
	echo "$1: ${caught:-nothing was caught}"
	if [ -n "$2" ]; then grep -Eq ",($2)," <<<"$caught"; else [ -z "$caught" ]; fi
}

part_watch() {
	local status=0
	watch_for oom-kill oom_kill || status=1
	watch_for memcg-thrash 'reclaim|page_fault' || status=1
	watch_for noisy-neighbour cpu_contention || status=1
	watch_for crash-loop crash_loop || status=1
	watch_for healthy-kernel '' LENGTH=20 || status=1
	watch_for healthy-services '' LENGTH=20 || status=1
	return "$status"
}

# One incident, recorded by LTTng, trace-cmd and perf at once.
part_tracers() {
	local plain=$results/plain-lab folder=$results/tracers
	rm -rf "$plain" "$folder" "$folder.tar.xz"
	cp -r "$original" "$plain"
	chmod -R u+w "$plain"
	cat "$here/three_tracers.sh" >>"$plain/guest/incident-kernel.sh"
	"$plain/record-incident" "${SCENARIOS:-sigstop}" "$folder" </dev/null >"$folder.log" 2>&1 &&
		bash "$here/compare_tracers.sh" "$program" "$folder/kernel" "$folder"/others/{trace.dat,perf.data}
}

[ ${#parts[@]} != 0 ] || parts=(recorder incidents watch tracers overhead)
for part in "${parts[@]}"; do
	echo "== $part"
	"part_$part" || { echo "FAILED: $part" && failed=1; }
done
exit $failed
