# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Get ready to build for the running kernel, and load what was built.

. scripts/systems.sh

# shellcheck disable=SC2153 # common.sh sets it
OWN_KDIR=/lib/modules/$RELEASE/build
KDIR=${KDIR:-$OWN_KDIR}
BUILD_PACKAGES='gcc make kmod libc6-dev libnl-genl-3-dev libsmartcols-dev'
BUILD_PACKAGES="$BUILD_PACKAGES libjansson-dev libmount-dev libncurses-dev"
# Where it is an older pkg-config, as on Ubuntu 22.04, pkgconf would remove it.
has pkg-config || BUILD_PACKAGES="$BUILD_PACKAGES pkgconf"
CAP_SYS_MODULE=16

contents() {
	cat "$1" 2>/dev/null
}

has_headers() {
	[ -e "$KDIR/Makefile" ]
}

# Print why no module can be loaded from here, if that is so.
module_obstacle() {
	bounds=$(contents /proc/self/status | sed -n 's/^CapBnd:./0x/p')
	if ! disabled=$(contents /proc/sys/kernel/modules_disabled); then
		echo "it was built without module support"
	elif [ "$disabled" = 1 ]; then
		echo "kernel.modules_disabled is set"
	elif [ $((bounds >> CAP_SYS_MODULE & 1)) = 0 ]; then
		echo "even root lacks CAP_SYS_MODULE here, as in a container"
	fi
}

# The release that the headers in KDIR are of. With none, the running kernel's.
target_release() {
	sed -n 's/^#define UTS_RELEASE "\(.*\)"/\1/p' \
		"$KDIR/include/generated/utsrelease.h" 2>/dev/null ||
		[ "$KDIR" != "$OWN_KDIR" ] || echo "$RELEASE"
}

# refuse CAUSE: with the advice of the row that was found
refuse() {
	die "blklat: $1" ${advice:+"$advice"} \
		'Meanwhile "blklat link" needs no module: "make link" builds and runs it.'
}

refuse_old_kernel() {
	target=$(target_release)
	is_too_old "$target" || return 0
	find_system "$target"
	[ "$target" = "$RELEASE" ] || advice='Name the headers of a newer one with KDIR=.'
	refuse "the module needs Linux 6.1 or later, not $target."
}

# Whether no package can help. Headers that the user names are theirs to judge.
is_hopeless() {
	find_system "$RELEASE"
	"$hopeless" && [ "$KDIR" = "$OWN_KDIR" ]
}

refuse_without_tracepoints() {
	config=$KDIR/include/config/auto.conf
	[ -e "$config" ] || return 0
	! grep -q '^CONFIG_TRACEPOINTS=y' "$config" || return 0
	advice='Use a kernel that has it. To build one, set CONFIG_FTRACE=y and CONFIG_BLK_DEV_IO_TRACE=y, which turn it on.'
	refuse "the module needs CONFIG_TRACEPOINTS, which $(target_release) was built without."
}

refuse_unfit_kernel() {
	refuse_old_kernel
	refuse_without_tracepoints
	! is_hopeless || refuse "the module cannot be built here for $RELEASE."
}

# The gcc that built the kernel, if its name is as full as aarch64-linux-gnu-gcc-12.
kernel_compiler() {
	sed -nE 's/^CONFIG_CC_VERSION_TEXT="([a-z0-9_-]+-gcc-[0-9]+) .*/\1/p' \
		"$KDIR/.config" 2>/dev/null || true
}

# What to ask apt for, to get the running kernel's headers.
headers_package() {
	pin=
	[ -z "$image" ] || pin=$(installed_version "$image")
	echo "$headers${pin:+=$pin}"
}

# apt's lists may be stale, so a kernel that came from apt counts too.
apt_may_have_headers() {
	[ "$headers" ] && has apt-get || return
	is_installed "${image:-linux-image-$RELEASE}" && return
	[ -z "$image" ] && apt-cache show "$headers" 2>/dev/null | grep -q '^Filename:'
}

# need_build_tools [PROGRAM...]: those, each the name of its package too, and
# what the CLI's build needs.
need_build_tools() {
	# shellcheck disable=SC2086 # it is a list
	can_build "$@" || scripts/need-packages $BUILD_PACKAGES "$@" || exit 2
}

# try_packages PACKAGE...: it is no error if apt does not have them
try_packages() {
	scripts/need-packages "$@" || [ $? = "$UNAVAILABLE" ] || exit 2
}

# The same, and the running kernel's headers and compiler. Fails if the headers
# are not to be had.
need_headers_and_build_tools() {
	! is_hopeless || return
	if has_headers; then
		need_build_tools "$@"
	else
		apt_may_have_headers || return
		# shellcheck disable=SC2086 # they are lists
		try_packages $BUILD_PACKAGES "$@" "$(headers_package)" $compiler
		has_headers || return
	fi
	gcc=$(kernel_compiler)
	[ -z "$gcc" ] || has "$gcc" || ! has apt-get || try_packages "gcc-${gcc##*-}"
}

can_build() {
	for program in "${CC:-cc}" insmod "$@"; do
		has "$program" || return
	done
	build libraries 2>/dev/null
}

say_no_headers() {
	if "$hopeless"; then
		say "blklat: the module cannot be built here for $RELEASE."
	else
		say "blklat: the running kernel, $RELEASE, has no headers in $KDIR."
	fi
	[ -z "$headers" ] || is_installed "$(headers_package)" ||
		say "apt cannot install $(headers_package)."
	say "${advice:-If the kernel is an old one, upgrade the system and reboot. If it is your own, name its build tree with KDIR=.}"
}

# The kernels with headers that the next boot may start instead of this one.
newer_kernels() {
	for makefile in /lib/modules/*/build/Makefile; do
		[ ! -e "$makefile" ] || echo "$makefile"
	done | cut -d / -f 4 | { cat && echo "$RELEASE"; } | sort -uV |
		awk -v running="$RELEASE" 'after; $0 == running { after = 1 }'
}

# A package such as linux-image-amd64 brings each new kernel. Print the twins
# that would bring headers too, fit to build with, but are not installed.
missing_header_followers() {
	dpkg-query -W -f '${Package} ${Depends}\n' 'linux-image-*' 2>/dev/null |
		sed -nE 's/^linux-image-([^ ]+).* linux-image-([0-9][^ ,]*).*/\1 \2/p' |
		while read -r flavour brings; do
			find_system "$brings"
			if "$old" || "$hopeless"; then continue; fi
			is_installed "linux-image-$flavour" || continue
			is_installed "linux-headers-$flavour" ||
				printf ' %s' "linux-headers-$flavour"
		done
}

# A reader pins the module for a moment.
unload_module() {
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		contents /sys/module/blklat/initstate >/dev/null || return 0
		refusal=$(as_root rmmod blklat 2>&1) && return
		sleep 0.3
	done
	die "blklat: cannot unload the module that is loaded now, so it stays." \
		"$refusal" \
		'Stop the programs that read from it and run "sudo rmmod blklat", or reboot.'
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
	contents /sys/module/module/parameters/sig_enforce | grep -qx Y ||
		contents /sys/kernel/security/lockdown |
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
