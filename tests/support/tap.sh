# shellcheck shell=bash
# What every shell test sources. It runs in a fresh folder, with a cache of its own, and speaks TAP.
# `make check` sets TTOP_BUILD; by hand it defaults to build/.
set -u
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=$(cd "${TTOP_BUILD:-$source_dir/build}" && pwd)
work=$(mktemp -d)
test_count=0
export PATH="$build_dir:$build_dir/tests/support:$PATH" LC_ALL=C.UTF-8 TZ=UTC
export XDG_CACHE_HOME=$work/cache XDG_CONFIG_HOME=$work/config XDG_STATE_HOME=$work/state
# No test may trace the kernel that it runs on.
export TTOP_TRACEFS=$work/tracefs
cd "$work" || exit 1

before_exit() { :; }

finish() {
	before_exit
	chmod -R u+rwx "$work"
	rm -rf "$work"
	echo "1..$test_count"
}
trap finish EXIT

# verdict STATUS NAME [DETAIL]
verdict() {
	test_count=$((test_count + 1))
	if [ "$1" = 0 ]; then
		echo "ok $test_count - $2"
	else
		echo "not ok $test_count - $2"
		printf '%s\n' "${3:-}" | sed 's/^/# /'
	fi
}

# check NAME COMMAND...: the command succeeds.
check() {
	local output
	output=$("${@:2}" 2>&1)
	verdict $? "$1" "$output"
}

# is NAME GOT WANT
is() {
	[ "$2" = "$3" ]
	verdict $? "$1" "got:"$'\n'"$2"$'\n'"want:"$'\n'"$3"
}

# matches TEXT PATTERN...: each extended regular expression matches a line. One after ! does not.
# Sets $unmet to the first that fails.
matches() {
	for unmet in "${@:2}"; do
		if [[ $unmet == '!'* ]]; then
			! grep -Eq -- "${unmet:1}" <<<"$1"
		else
			grep -Eq -- "$unmet" <<<"$1"
		fi || return
	done
}

# has NAME TEXT PATTERN...: the text matches.
has() {
	local unmet=
	matches "${@:2}"
	verdict $? "$1" "pattern: $unmet"$'\n'"$2"
}

# rows SOURCE QUERY [OPTION...]: the result as CSV without its header, with spaces between rows.
rows() {
	ttop sql --format csv "$2" "$1" "${@:3}" 2>stderr | tail -n +2 | paste -sd ' '
}

# answers NAME SOURCE QUERY WANT
answers() {
	is "$1" "$(rows "$2" "$3")" "$4"
}

# refuses NAME STATUS PATTERN ARGUMENT...: ttop exits so, with one line on stderr that matches.
refuses() {
	ttop "${@:4}" >stdout 2>stderr
	has "$1" "status $?, lines $(wc -l <stderr)"$'\n'"$(cat stderr)" "^status $2, lines 1$" "$3"
}

# sample NAME: unpacks a recording from data/ or tests/data/ into the current folder.
sample() {
	local archive=$source_dir/data/$1.tar.xz
	[ -f "$archive" ] || archive=$source_dir/tests/data/$1.tar.xz
	tar -xf "$archive"
}

# shows NAME KEYS PATTERN...: the screen of $trace, at $size or 80x24, after the keys.
shows() {
	has "$1" "$(ttop screen --keys "$2" --size "${size:-80x24}" "${trace:?}" 2>&1)" "${@:3}"
}

# built_with NAME: whether this build has that optional part.
built_with() {
	ttop --version | grep -q "^with $1:"
}

# needs NAME: the same, but reports a skipped test if not.
needs() {
	built_with "$1" && return
	verdict 0 "what needs $1 # SKIP built without it"
	return 1
}
