#!/bin/sh
# pack.sh FOLDER VERSION: makes a Debian package, in the current folder, of what is in FOLDER/root.
set -eu
umask 022
here=$(cd "$(dirname "$0")" && pwd)
output=$PWD
version=$2
cd "$1"

strip --strip-unneeded root/usr/bin/ttop
find root -name '*.so' -exec strip --strip-unneeded {} +
find root/usr/share/man -type f -exec gzip -9n {} +
cp "$here/../../COPYING" root/usr/share/doc/ttop/copyright
# Debian's zsh looks here, and not in site-functions.
mv root/usr/share/zsh/site-functions root/usr/share/zsh/vendor-completions

# dpkg-shlibdeps runs only in what looks like a source package.
mkdir debian root/DEBIAN
printf 'Source: ttop\n\nPackage: ttop\nArchitecture: any\n' >debian/control
libraries=$(find root \( -path root/usr/bin/ttop -o -name '*.so' \) -exec dpkg-shlibdeps -O {} +)

{
	cat "$here/control"
	echo "Version: $version"
	echo "Architecture: $(dpkg --print-architecture)"
	echo "Maintainer: ${DEBFULLNAME:-The ttop authors}${DEBEMAIL:+ <$DEBEMAIL>}"
	echo "Installed-Size: $(du -sk root/usr | cut -f1)"
	echo "Depends: ${libraries#shlibs:Depends=}"
} >root/DEBIAN/control
(cd root && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
chmod -R u=rwX,go=rX root
dpkg-deb --root-owner-group --build root "$output"
