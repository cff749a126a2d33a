# shellcheck shell=bash
# Runs in the guest: how much longer three workloads take under each recorder.
# shellcheck source=common.sh
. /share/in/common.sh
tracing=/sys/kernel/tracing
rounds=${ROUNDS:-7}
cd /data || exit

# It prints a line for each workload: the recorder, the workload and its microseconds.
cat >measure <<'END'
#!/bin/bash
timed() {
	local begin=${EPOCHREALTIME/./}
	"${@:2}" >/dev/null 2>&1
	echo "$RECORDER $1 $((${EPOCHREALTIME/./} - begin))" >>"$OUT/times"
}
timed nginx ab -n 1000 -c 4 http://127.0.0.1/
timed hackbench hackbench --pipe -g 2 -l 60
timed gzip gzip -c /data/input
END
chmod +x measure
head -c 6M /usr/local/bin/ttop >input
mkdir -p /var/log/nginx
nginx

# trace-cmd gets the events, the probes, the stacks and the buffer of a real recording.
start_ttop record --no-open -o model
peer=(-b "$(cat $tracing/instances/ttop_*/buffer_size_kb)" -C mono)
# shellcheck disable=SC2013 # no name has a space
for event in $(sed -E 's/^ttop_[0-9_]+/peer/' $tracing/instances/ttop_*/set_event); do
	peer+=(-e "$event")
	[ "$event" != sched:sched_switch ] || peer+=(-R 'stacktrace if prev_state & 15')
done
probes=$(sed -E 's/ttop_[0-9_]+/peer/' $tracing/dynamic_events)
stop_ttop

under() {
	export RECORDER=$1
	case $1 in
	none) ./measure ;;
	record) ttop record --no-open -o trace -- ./measure ;;
	watch) start_ttop watch -o trace --on oom --on crash --on hung && ./measure && stop_ttop ;;
	trace-cmd) trace-cmd record -q -o trace "${peer[@]}" ./measure && trace-cmd reset ;;
	esac >>"$OUT/log" 2>&1
	rm -rf trace
}

for ((round = 0; round < rounds; round++)); do
	for recorder in none record watch; do under $recorder; done
	echo "$probes" >$tracing/dynamic_events
	under trace-cmd
done

python3 - "$OUT/times" <<'END' | tee "$OUT/overhead.txt"
import statistics, sys
rows = [line.split() for line in open(sys.argv[1])]
def median(recorder, workload):
    return statistics.median(int(row[2]) for row in rows if row[:2] == [recorder, workload])
for workload in dict.fromkeys(row[1] for row in rows):
    alone = median("none", workload)
    ratios = (f"{r} {median(r, workload) / alone:.2f}x" for r in ("record", "watch", "trace-cmd"))
    print(f"{workload}: alone {alone / 1e6:.2f} s,", ", ".join(ratios))
END
