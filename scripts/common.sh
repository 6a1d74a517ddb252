# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh disable=SC2034
# What the scripts beside it share.

PATH=$PATH:/usr/sbin:/sbin
RELEASE=$(uname -r)
# need-packages exits so when apt has no way to install what was asked for.
UNAVAILABLE=3

# Each argument is a paragraph.
say() {
	printf '%s\n' "$@" | fold -s -w 80 | sed 's/ $//'
}

die() {
	say "$@" >&2
	exit 2
}

has() {
	command -v "$1" >/dev/null
}

is_root() {
	[ "$(id -u)" = 0 ]
}

as_root() {
	if is_root; then
		"$@"
	else
		sudo "$@"
	fi
}

# Prints nothing if the package is not installed.
installed_version() {
	dpkg-query -W -f '${db:Status-Status} ${Version}\n' "$1" 2>/dev/null |
		sed -n 's/^installed //p'
}

# is_installed PACKAGE[=VERSION]
is_installed() {
	case $1 in
	*=*) [ "$(installed_version "${1%%=*}")" = "${1#*=}" ] ;;
	*) [ "$(installed_version "$1")" ] ;;
	esac
}

version() {
	sed -n 's/^#define BLKLAT_VERSION "\(.*\)"/\1/p' include/version.h
}

build() {
	make -s --no-print-directory -j"$(nproc)" "$@"
}
