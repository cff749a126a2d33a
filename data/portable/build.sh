#!/bin/bash
# build.sh SOURCE ARCHITECTURE: makes ./ttop-ARCHITECTURE, a static program, from the source folder.
# The libraries come from this machine's apt mirror into portable/, so it needs no root.
set -euo pipefail
source=$(cd "$1" && pwd)
architecture=$2
work=$PWD/portable/$architecture
packages=(libglib2.0-dev libpcre2-dev libsqlite3-dev libzstd-dev zlib1g-dev libncurses-dev
	libjson-c-dev libdw-dev libelf-dev libarchive-dev liblzma-dev libbz2-dev liblz4-dev nettle-dev
	libacl1-dev libtraceevent-dev libtracefs-dev)
# These hold the licence notices of two of the above.
packages+=(libbz2-1.0 libtinfo6)

case $architecture in
amd64) triplet=x86_64-linux-gnu ;;
arm64) triplet=aarch64-linux-gnu ;;
*) echo "build.sh: the architecture is amd64 or arm64, not $architecture" >&2 && exit 2 ;;
esac
for tool in apt-get "$triplet-gcc"; do
	command -v "$tool" >/dev/null && continue
	echo "build.sh: $tool is missing; build on Debian or Ubuntu, with the package" \
		"crossbuild-essential-$architecture" >&2
	exit 1
done

fetch_libraries() {
	local apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o Dir::State::Status=/dev/null
		-o "Dir::Cache=$work/cache" -o "APT::Architecture=$architecture"
		-o "APT::Architectures=$architecture" -o "APT::Sandbox::User=$(id -un)")
	rm -rf "$work"
	mkdir -p "$work"/{lists/partial,cache,debs}
	"${apt[@]}" update
	(cd "$work/debs" && "${apt[@]}" download "${packages[@]}")
	for package in "$work"/debs/*.deb; do dpkg-deb -x "$package" "$work/root.new"; done
	mv "$work/root.new" "$work/root"
}

[ -d "$work/root" ] || fetch_libraries
libraries=$work/root/usr/lib/$triplet
include=$work/root/usr/include
export PKG_CONFIG_LIBDIR=$libraries/pkgconfig:$work/root/usr/share/pkgconfig
export PKG_CONFIG_SYSROOT_DIR=$work/root

mkdir -p "$work/build"
cd "$work/build"
[ Makefile -nt "$source/configure" ] ||
	"$source/configure" --quiet --prefix=/usr --host="$triplet" CC="$triplet-gcc" \
		--build="$(cc -dumpmachine)" --without-babeltrace2 --without-preload \
		--with-{json-c,libdw,libarchive,libtraceevent,libtracefs} \
		CFLAGS="-O2 -ffunction-sections" CPPFLAGS="-isystem $include -isystem $include/$triplet" \
		LDFLAGS="-static -s -Wl,--gc-sections,--wrap=dlopen -L$libraries" \
		LIBS="-lpcre2-8 -lelf -llzma -lbz2 -llz4 -lzstd -lz -lnettle -lacl -ltinfo -lm"
make -s -j"$(nproc)" ttop
cp ttop "$work/../../ttop-$architecture"
echo "ttop-$architecture is ready."
