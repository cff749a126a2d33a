#!/bin/bash
# seed.sh CORPUS: fills a folder for each fuzz target from the project's small traces.
set -eu
corpus=$(realpath -m "$1")
# shellcheck source=../support/tap.sh
. "$(dirname "$0")/../support/tap.sh"
trap 'rm -rf "$work"' EXIT

script() {
	printf '%s\n' "0 0 +read $1 fd=3 name=abc list=[1,2]" "5 1 -read $1 8" "9 0 lost 3" \
		"5000000000 0 -read $1 0"
}

mkdir -p "$corpus"/{metadata,packets,chunks,files} layouts
for name in rpc lossy ctf2-fileio; do
	sample "$name"
done
script "" | mktrace little
script tid=7 | mktrace big order=be contexts=l:tid
cp "$source_dir/tests/fuzz/layouts.tsdl" layouts/metadata
head -c 256 /dev/zero >layouts/stream
"$build_dir/tests/fuzz/sow" "$corpus" rpc lossy ctf2-fileio little big layouts
head -c 8192 rpc/kernel/metadata >"$corpus/metadata/seed-packets"
sample formats
find formats -type f ! -name '*.tsv' | while read -r file; do
	head -c 40000 "$file" >"$corpus/files/seed-${file//\//-}"
done
cd "$corpus/files"
"$build_dir/tests/bench/readers" --write 20
