#!/bin/bash
# compare_tracers.sh PROGRAM TRACE...: recordings of one run give the same first finding, and the
# busiest threads the same time on a CPU to within 2%, over the stretch that the first covers.
set -euo pipefail
program=$1

query() {
	"$program" sql --format csv "$2" "$1" 2>/dev/null | tail -n +2 | tr -d '\r'
}

