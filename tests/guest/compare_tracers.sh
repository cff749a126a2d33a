#!/bin/bash
# compare_tracers.sh PROGRAM TRACE...: recordings of one run must give the same first finding, and
# the same CPU time to within 2% for each thread that has 20 ms of it in the stretch compared.
set -euo pipefail
program=$1

query() {
	"$program" sql --format csv "$2" "$1" 2>/dev/null | tail -n +2 | tr -d '\r'
}

# Each recording has its own zero, so the stretch lies around the start of its first finding.
cpu_times() {
	query "$1" "WITH at AS (SELECT ts - 1.5e9 AS a, ts + 2.5e9 AS b FROM findings LIMIT 1)
		SELECT tid, CAST(sum(min(s.ts + dur, b) - max(s.ts, a)) AS INT) AS time FROM switches s, at
		WHERE s.ts < b AND s.ts + dur > a AND tid > 0 GROUP BY tid"
}

status=0
first="SELECT kind, cause, tid, culprit_tid FROM findings LIMIT 1"
want=$(query "$2" "$first")
for trace in "${@:3}"; do
	got=$(query "$trace" "$first")
	echo "$trace: $got, against $want"
	[ "$got" = "$want" ] || status=1
	awk -F, 'NR == FNR { other[$1] = $2; next }
		$2 >= 2e7 { count++; off = 100 * (other[$1] - $2) / $2; if (off * off > worst * worst) worst = off }
		END { printf "%d threads, at worst %.2f%% apart\n", count, worst; exit !count || worst * worst > 4 }' \
		<(cpu_times "$trace") <(cpu_times "$2") || status=1
done
exit $status
