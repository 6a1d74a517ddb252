# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# What the rig's host-side scripts share.

SRC=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
RIG=$SRC/tests/rig
CACHE=$(realpath -m "${BLKLAT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/blklat}")
PATH=$PATH:/usr/sbin:/sbin

die() {
	printf '%s\n' "${0##*/}: $1" "${@:2}" >&2
	exit 2
}

# The comment at the top of a script is its help.
usage() {
	sed -n '3,/^[^#]/s/^# \?//p' "$0"
}

# package_group GROUP...: their members in tests/rig/packages
package_group() {
	awk -v groups=" $* " 'index(groups, " " $1 " ") { $1 = ""; print }' \
		"$RIG/packages" | xargs -n 1
}

need_packages() {
	local packages

	mapfile -t packages < <(package_group "$@")
	"$SRC/scripts/need-packages" "${packages[@]}"
}

# cached DIR COMMAND...: have COMMAND fill DIR, unless that is done. Whoever
# else wants DIR meanwhile waits. A finished DIR never changes, since a guest
# may be using it: what is made to another recipe gets another name.
cached() {
	local dir=$1

	shift
	[[ -e $dir/.done ]] && return
	mkdir -p "${dir%/*}"
	(
		flock 9
		[[ -e $dir/.done ]] && exit
		echo "Preparing $dir" >&2
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir" || exit
		"$@" >&2 9>&-
		touch "$dir/.done"
	) 9>"$dir.lock"
}

# build_watcher DIR COMPILER...: see watcher.c. Tests may be starting meanwhile.
build_watcher() {
	[[ ! $1/watcher.so -nt $RIG/watcher.c ]] || return 0
	"${@:2}" -O2 -Wall -Wextra ${WERROR:+-Werror} -D_GNU_SOURCE -shared -fPIC \
		-o "$1/watcher.$$" "$RIG/watcher.c"
	mv "$1/watcher.$$" "$1/watcher.so"
}

# Debian 12 or 13, also under the name of a derivative.
host_suite() {
	if grep -qsE '^(12|bookworm)' /etc/debian_version; then
		echo bookworm
	else
		echo trixie
	fi
}

digest() {
	sha256sum | cut -c1-8
}

ALL_KERNELS=(6.12 6.1 6.12-rt 7.x arm64 armhf debug)

# select_kernel NAME: set the variables that describe a kernel.
select_kernel() {
	KERNEL=$1 SUITE=bookworm GUEST_ARCH=amd64
	KERNEL_DIR=$CACHE/kernels/$KERNEL
	case $KERNEL in
	6.12) FLAVOUR=6.12-amd64 ;;
	6.1) FLAVOUR=amd64 ;;
	6.12-rt) FLAVOUR=6.12-rt-amd64 ;;
	7.x) FLAVOUR=amd64 SUITE=trixie ;;
	arm64) FLAVOUR=6.12-arm64-16k GUEST_ARCH=arm64 ;;
	armhf) FLAVOUR=6.12-armmp GUEST_ARCH=armhf ;;
	debug) KERNEL_DIR+=-$(grep -hv '^#' "$RIG"/debug{.config,-nvme.sed} | digest) ;;
	*) die "no kernel is called '$KERNEL'" "Choose from: ${ALL_KERNELS[*]}" ;;
	esac
	case $GUEST_ARCH in
	amd64) KERNEL_ARCH=x86 TRIPLET=x86_64-linux-gnu ;;
	arm64) KERNEL_ARCH=arm64 TRIPLET=aarch64-linux-gnu ;;
	armhf) KERNEL_ARCH=arm TRIPLET=arm-linux-gnueabihf ;;
	esac
	BUILD=$SRC/build/$KERNEL
	HOST_ARCH=$(dpkg --print-architecture) ||
		die "guests need a Debian host, for its kernel packages"
	if [[ $GUEST_ARCH == "$HOST_ARCH" ]]; then
		CROSS='' USERLAND=/ CLI_BUILD=$SRC/build
	else
		CROSS=$TRIPLET- CLI_BUILD=$BUILD
		# A cross compiler brings the C library of its own release.
		USERLAND=$CACHE/userlands/$(host_suite)-$GUEST_ARCH-$(
			package_group base guest libraries | digest)
	fi
	UNPACKED=$CACHE/userlands/$GUEST_ARCH-unpacked-$(
		package_group unpacked | digest)
	TOOLCHAIN=$CACHE/userlands/trixie-$(package_group base trixie | digest)
}
