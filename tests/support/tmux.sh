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

# watches COMMAND...: takes pictures into $screen until the command succeeds, or patience ends.
# With look=-e, they have their colours.
watches() {
	local deadline=$((SECONDS + ${TTOP_TEST_PATIENCE:-30}))
	until screen=$(term capture-pane -p ${look:+"$look"} -t "$window") && "$@"; do
		[ $SECONDS -lt $deadline ] || return
	done
}

screen_matches() {
	matches "$screen" "$@"
}

screen_is() {
	[ "$screen" = "$1" ]
}

# awaits NAME PATTERN...: one picture comes to match them all. Those before it can be half drawn,
# or show work that is still going on.
awaits() {
	local screen
	watches screen_matches "${@:2}"
	has "$1" "$screen" "${@:2}"
}

press() {
	term send-keys -t "$window" "$@"
}
