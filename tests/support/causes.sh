# shellcheck shell=bash
# What the tests of causes share. In their scripts, times are milliseconds.
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

first="SELECT cause, severity, tid, culprit_tid, object, evidence FROM findings LIMIT 1"

# build: makes the trace "one" from the script on stdin, whose lines may come in any order.
build() {
	rm -rf one
	awk '{ $1 = sprintf("%.0f", $1 * 1e6); print }' | sort -s -n -k1,1 | mktrace one
}

# names NAME WANT [PATTERN...]: the first finding of the script on stdin, and what `why` says.
names() {
	build
	answers "$1" one "$first" "$2"
	[ $# -lt 3 ] || has "$1: in words" "$(ttop why one 2>&1)" "${@:3}"
}

# misses NAME CAUSE: no finding and no interval of the script on stdin has the cause.
misses() {
	build
	answers "$1" one "SELECT count(*) FROM (SELECT cause FROM findings UNION ALL
		SELECT cause FROM states) WHERE cause = '$2'" 0
}

# stuck FUNCTION...: as ftrace prints it, app 10 sleeps for 900 ms with this stack, innermost first.
# Then tool 11 wakes it. $state is its state, D unless set.
stuck() {
	local fields='prev_prio=120 prev_state=%s ==> next_comm=%s next_pid=%s next_prio=120'
	# shellcheck disable=SC2059
	switch() { printf "$2-$3 [00$1] $4: sched_switch: prev_comm=$2 prev_pid=$3 $fields\n" "${@:5}"; }
	rm -rf one
	mkdir one
	{
		switch 0 idle 0 1.000000 R app 10
		switch 1 idle 0 1.000000 R tool 11
		switch 0 app 10 1.100000 "${state:-D}" idle 0
		echo "app-10 [000] 1.100001: <stack trace>"
		printf ' => %s\n' __schedule schedule "$@"
		echo "tool-11 [001] 2.000000: sched_waking: comm=app pid=10 prio=120 target_cpu=000"
		switch 0 idle 0 2.000010 R app 10
	} >one/trace.txt
}

# by_stack NAME WANT FUNCTION...: the first finding of such a sleep.
by_stack() {
	stuck "${@:3}"
	answers "$1" one "$first" "$2"
}

# interrupt TIME EVENT...: these happen in an interrupt on CPU 0.
interrupt() {
	local event
	echo "$1 0 irq_handler_entry irq=1 name=ahci"
	for event in "${@:2}"; do echo "$1 0 $event"; done
	echo "$1 0 irq_handler_exit irq=1"
}

# on_disk FROM TO FIELDS: app 10 on CPU 0 issues a request, and waits for it.
on_disk() {
	echo "$1 0 block_rq_issue dev=1 $3"
	echo "$1 0 switch app/10 2 idle/0"
	interrupt "$2" "block_rq_complete dev=1 $3" "waking app/10"
	echo "$2 0 switch idle/0 0 app/10"
}

# on_timer FROM TO STATE: app 10 on CPU 0 sleeps until a timer wakes it.
on_timer() {
	echo "$1 0 switch app/10 $3 idle/0"
	echo "$2 0 timer_expire_entry timer=1"
	echo "$2 0 waking app/10"
	echo "$2 0 timer_expire_exit timer=1"
	echo "$2 0 switch idle/0 0 app/10"
}

# both_run: app 10 is on CPU 0 and tool 11 on CPU 1, both in user mode.
both_run() {
	printf '%s\n' "0 0 switch idle/0 0 app/10" "0 1 switch idle/0 0 tool/11" "0 0 -getuid 0" "0 1 -getuid 0"
}

# The rest writes services. Client N is the thread cli/(20 + N), which has CPU N + 1 to itself and
# a connection that is descriptor 10 + N at both ends. The server srv/10 is on CPU 0.

# serve COUNT: that many clients, and a first exchange of each that joins its socket to the server's.
serve() {
	echo "0 0 switch idle/0 0 srv/10"
	for n in $(seq "$1"); do
		echo "0 $((n + 1)) switch idle/0 0 cli/$((20 + n))"
		echo "0.$n $((n + 1)) +connect fd=$((10 + n))"
		echo "0.$n $((n + 1)) -connect 0"
		exchange "$n" $((n * 2))
	done
}

# asks N TIME: the client sends a request, and waits for the answer.
asks() {
	local cpu=$(($1 + 1)) fd=$((10 + $1))
	printf "$2 $cpu %s\n" "+sendto fd=$fd" "-sendto 9" "+recvfrom fd=$fd" "switch cli/$((20 + $1)) 1 idle/0"
}

# reads N TIME [CPU]: the server reads that client's request.
reads() { printf "$2 ${3:-0} %s\n" "+recvfrom fd=$((10 + $1))" "-recvfrom 9"; }

# replies N TIME [CPU]: the server answers, and the client reads that.
replies() {
	printf "$2 ${3:-0} %s\n" "+sendto fd=$((10 + $1))" "waking cli/$((20 + $1)) $(($1 + 1))" "-sendto 4"
	printf "$2 $(($1 + 1)) %s\n" "switch idle/0 0 cli/$((20 + $1))" "-recvfrom 4"
}

# exchange N TIME [CPU]: a whole request, which takes 1 ms.
exchange() {
	asks "$1" "$2"
	reads "$1" "$2.5" "${3:-0}"
	replies "$1" $(($2 + 1)) "${3:-0}"
}

# usual COUNT: each client makes five quick requests, within the first 100 ms.
usual() {
	serve "$1"
	for t in 20 35 50 65 80; do
		for n in $(seq "$1"); do exchange "$n" $((t + n * 2)); done
	done
}
