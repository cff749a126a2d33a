# shellcheck shell=bash
# A private tmux, for tests that need a real terminal. They set $window. Source tap.sh first.
window=

term() {
	tmux -u -f /dev/null -S "${work:?}/socket" "$@"
}

before_exit() {
	term kill-server 2>/dev/null
}

# awaits NAME PATTERN...: polls until the screen matches them all.
awaits() {
	local screen pattern deadline=$((SECONDS + 30))
	for pattern in "${@:2}"; do
		[[ $pattern == '!'* ]] && continue
		until screen=$(term capture-pane -p -t "$window") && grep -Eq -- "$pattern" <<<"$screen"; do
			[ $SECONDS -lt $deadline ] || break
		done
	done
	has "$1" "$screen" "${@:2}"
}

press() {
	term send-keys -t "$window" "$@"
}
