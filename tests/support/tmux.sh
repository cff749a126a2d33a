# shellcheck shell=bash
# Runs the real browser on a real terminal: a private tmux. Source it in place of tap.sh.
# shellcheck source=tap.sh
. "$(dirname "${BASH_SOURCE[0]}")/tap.sh"

# No window starts where another left off, unless a test asks for that.
export XDG_STATE_HOME=/dev/null

term() {
	tmux -u -f /dev/null -S "$work/socket" "$@"
}

# What still runs is killed first: a hang-up during LeakSanitizer's last check leaves it spinning.
before_exit() {
	local group
	for group in $(term list-panes -a -F '#{pane_pid}' 2>/dev/null); do
		kill -KILL -- "-$group" 2>/dev/null
	done
	term kill-server 2>/dev/null
}

# start [VARIABLE=VALUE...]: runs ttop in a new window, then reports how it left the terminal.
start() {
	local script="stty -g >before; env $* sh -c 'echo \$\$ >pid; exec ttop ${trace:-rt-inversion}'"
	script+="; s=\$?; stty -g | cmp -s - before && echo restored; echo status \$s; read -r _"
	term new-session -d -x "${columns:-80}" -y "${lines:-24}" -s "s$test_count" bash -c "trap : INT; $script"
	window=s$test_count
}

# awaits NAME PATTERN...: polls until one picture of the screen matches them all, since a frame
# can be half drawn, or show work that is still going on. With look=-e, it has its colours.
awaits() {
	local screen deadline=$((SECONDS + ${TTOP_TEST_PATIENCE:-30}))
	until screen=$(term capture-pane -p ${look:+"$look"} -t "$window") && matches "$screen" "${@:2}"; do
		[ $SECONDS -lt $deadline ] || break
	done
	has "$1" "$screen" "${@:2}"
}

press() {
	term send-keys -t "$window" "$@"
}
