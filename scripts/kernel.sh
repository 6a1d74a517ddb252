# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Get ready to build for the running kernel, and load what was built.

KDIR=${KDIR:-/lib/modules/$RELEASE/build}
HEADERS=linux-headers-$RELEASE
BUILD_PACKAGES='gcc make pkgconf kmod libc6-dev libnl-genl-3-dev'
BUILD_PACKAGES="$BUILD_PACKAGES libsmartcols-dev libmount-dev"
BUILD_PACKAGES="$BUILD_PACKAGES libjansson-dev libncurses-dev"
CAP_SYS_MODULE=16

kernel_says() {
	cat "$1" 2>/dev/null
}

has_headers() {
	[ -e "$KDIR/Makefile" ]
}

# Print why no module can be loaded from here, if that is so.
module_obstacle() {
	bounds=$(kernel_says /proc/self/status | sed -n 's/^CapBnd:./0x/p')
	if ! disabled=$(kernel_says /proc/sys/kernel/modules_disabled); then
		echo "it was built without module support"
	elif [ "$disabled" = 1 ]; then
		echo "kernel.modules_disabled is set"
	elif [ $((bounds >> CAP_SYS_MODULE & 1)) = 0 ]; then
		echo "even root lacks CAP_SYS_MODULE here, as in a container"
	fi
}

# apt's lists may be stale, so a kernel that came from apt counts too.
apt_may_have_headers() {
	has apt-get && { is_installed "linux-image-$RELEASE" ||
		apt-cache show "$HEADERS" 2>/dev/null | grep -q '^Filename:'; }
}

# need_build_tools [PROGRAM...]: those, each the name of its package too, and
# what the CLI's build needs.
need_build_tools() {
	# shellcheck disable=SC2086 # it is a list
	can_build "$@" || scripts/need-packages $BUILD_PACKAGES "$@" || exit 2
}

# The same, and the running kernel's headers. Fails if they are not to be had.
need_headers_and_build_tools() {
	if has_headers; then
		need_build_tools "$@"
		return
	fi
	apt_may_have_headers || return
	# shellcheck disable=SC2086 # it is a list
	scripts/need-packages $BUILD_PACKAGES "$@" "$HEADERS" ||
		[ $? = "$UNAVAILABLE" ] || exit 2
	has_headers
}

can_build() {
	for program in "${CC:-cc}" insmod "$@"; do
		has "$program" || return
	done
	build libraries 2>/dev/null
}

say_no_headers() {
	say "blklat: the running kernel, $RELEASE, has no headers in $KDIR."
	if is_installed raspberrypi-kernel; then
		say "On this Raspberry Pi OS the package is raspberrypi-kernel-headers, which fits only the newest kernel. Upgrade the system, install it, and reboot."
	elif has apt-get; then
		say "apt cannot install $HEADERS. If the kernel is an old one, upgrade the system and reboot. If it is your own, name its build tree with KDIR=."
	else
		say "Install them: the package is kernel-devel on Fedora, kernel-default-devel on openSUSE and linux-headers on Arch. The CLI needs a C compiler, pkg-config, and the development packages of libnl3, libsmartcols, libmount, jansson and ncurses."
	fi
}

# The kernels with headers that the next boot may start instead of this one.
newer_kernels() {
	for headers in /lib/modules/*/build/Makefile; do
		[ ! -e "$headers" ] || echo "$headers"
	done | cut -d / -f 4 | { cat && echo "$RELEASE"; } | sort -uV |
		awk -v running="$RELEASE" 'after; $0 == running { after = 1 }'
}

# A package such as linux-image-amd64 brings each new kernel. Print the twins
# that would bring the headers too, but are not installed.
missing_header_followers() {
	dpkg-query -W -f '${Package} ${Depends}\n' 'linux-image-*' 2>/dev/null |
		awk '/ linux-image-[0-9]/ { print substr($1, 13) }' |
		while read -r flavour; do
			is_installed "linux-image-$flavour" || continue
			is_installed "linux-headers-$flavour" ||
				printf ' %s' "linux-headers-$flavour"
		done
}

# A reader pins the module for a moment.
unload_module() {
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		kernel_says /sys/module/blklat/initstate >/dev/null || return 0
		refusal=$(as_root rmmod blklat 2>&1) && return
		sleep 0.3
	done
	die "blklat: cannot unload the module that is loaded now." "$refusal" \
		"Stop the programs that read from it, then try again."
}

insert_module() {
	refusal=$(as_root env LC_ALL=C insmod "$1" 2>&1)
}

# load_module FILE: in place of the one that is loaded. The kernel checks a
# signature before it looks for a namesake, so a refusal costs nothing.
load_module() {
	for _ in 1 2 3; do
		insert_module "$1" && return
		case $refusal in
		*'File exists') unload_module ;;
		*) break ;;
		esac
	done
	return 1
}

wants_signatures() {
	kernel_says /sys/module/module/parameters/sig_enforce | grep -qx Y ||
		kernel_says /sys/kernel/security/lockdown |
		grep -qE '\[(integrity|confidentiality)\]'
}

# explain_refusal yes|no: whether DKMS built the module
explain_refusal() {
	wants_signatures ||
		die "blklat: the kernel did not load the module." "$refusal" \
			'"sudo dmesg | tail" may say why.'
	say "blklat: the kernel refused the module. As under Secure Boot, it wants a signature by a key that it trusts." >&2
	if [ "$1" = yes ]; then
		say "DKMS has signed it. Enrol its key:"
	else
		say "DKMS signs what it builds. Install with it, and enrol its key:" \
			"  sudo apt install --no-install-recommends dkms mokutil openssl" \
			"  sudo make install"
	fi >&2
	die "  sudo mokutil --import $(dkms_key)" \
		'Then reboot, and choose "Enroll MOK". docs/install.md has more.'
}

dkms_key() {
	if grep -qsE '^ID(_LIKE)?=.*ubuntu' /etc/os-release; then
		echo /var/lib/shim-signed/mok/MOK.der
	else
		echo /var/lib/dkms/mok.pub
	fi
}
