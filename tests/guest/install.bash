# SPDX-License-Identifier: GPL-2.0-only
# What the scenarios that install blklat share.

INSTALL_PACKAGES=(git scdoc lsb-release patch dpkg-dev openssl systemd)
METRICS=/var/lib/prometheus/node-exporter/blklat.prom

# On the host. DKMS is only downloaded: it hooks into the host's kernel updates.
fetch_dkms() {
	# shellcheck source=tests/rig/archive.sh
	. "$RIG/archive.sh"
	(archive_open "$(host_suite)" "$GUEST_ARCH" && archive_get download dkms)
}

fetch_dkms_and_second_kernel() {
	fetch_dkms
	ln -s "$("$RIG/kernel" 6.1)" second-kernel
}

# On the host, for as long as there is a $SHARE: run kbuild on each tree that the
# guest hands over, which would take the guest itself minutes. See lend_headers.
serve_kbuild() {
	local job status arguments

	mkdir kbuild
	while [[ -d $SHARE ]]; do
		for job in "$SHARE"/kbuild/*; do
			[[ -e $job/asked ]] || continue
			read -ra arguments <"$job/arguments"
			status=0
			make "${arguments[@]}" M="$job/tree" modules &>"$job/log" || status=$?
			echo $status >"$job/status"
			rm "$job/asked"
		done
		sleep 0.2
	done &
}

# lend_headers RELEASE: its headers stay, but their Makefile asks serve_kbuild
lend_headers() {
	local build=/lib/modules/$1/build real

	real=$(realpath "$build")
	mkdir -p "/tmp/headers/$1"
	find "$real" -mindepth 1 -maxdepth 1 ! -name Makefile -exec ln -st "/tmp/headers/$1" {} +
	ln -sfn "/tmp/headers/$1" "$build"
	cat >"$build/Makefile" <<END
job := $SHARE/kbuild/$1\$(subst /,-,\$(M))
modules:
	@mkdir -p \$(job) && cp -rLupT \$(M) \$(job)/tree
	@echo -C $real \$(MAKEOVERRIDES) >\$(job)/arguments
	@touch \$(job)/asked && while [ -e \$(job)/asked ]; do sleep 1; done
	@cat \$(job)/log && exit \$\$(cat \$(job)/status)
	@cp \$(job)/tree/blklat.ko \$(M)
clean:
	@rm -rf \$(job)
END
}

# On the host, for as_release.
build_uname() {
	gcc -shared -fPIC -o uname.so -x c - <<-'END'
		#include <stdlib.h>
		#include <string.h>
		#include <sys/syscall.h>
		#include <sys/utsname.h>
		#include <unistd.h>
		int uname(struct utsname *system)
		{
			syscall(SYS_uname, system);
			return !strcpy(system->release, getenv("AS_RELEASE"));
		}
	END
}

# as_release RELEASE COMMAND...: as if that kernel were running
as_release() {
	AS_RELEASE=$1 LD_PRELOAD="$SHARE/uname.so $LD_PRELOAD" "${@:2}"
}

# pretend_installed PACKAGE VERSION [FIELD...]
pretend_installed() {
	printf '%s\n' "Package: $1" 'Status: install ok installed' "Version: $2" \
		'Architecture: all' 'Maintainer: none' "${@:3}" \
		'Description: none' '' >>/var/lib/dpkg/status
	: >"/var/lib/dpkg/info/$1.list"
}

# As the first process of a namespace, with none of the host's units enabled.
boot_systemd() {
	local units=/lib/systemd/system

	rm -rf /etc/systemd/system/* "$units"/*.wants /lib/systemd/system-generators \
		/etc/modules{,-load.d/*}
	mkdir "$units/sysinit.target.wants"
	ln -s "$units"/systemd-{journald,modules-load}.service "$units/sysinit.target.wants"
	container=rig unshare --pid --fork --mount-proc \
		/lib/systemd/systemd --unit=sysinit.target &
	wait_until -t 300 pgrep -x systemd >/tmp/pid
	wait_until -t 300 booted systemctl --quiet is-active sysinit.target 2>/dev/null
}

booted() {
	nsenter --target "$(</tmp/pid)" --mount --pid "$@"
}

# add_kernel RELEASE DIR: its headers and index, as in the rig's DIR. Without
# the kernel's own modules, depmod takes a moment and not minutes. One stays,
# or Debian 13's DKMS would take the kernel for removed, and index no more.
add_kernel() {
	mkdir "/lib/modules/$1"
	ln -s "$(realpath "$2/build")" "/lib/modules/$1/build"
	cp "$2"/{modules.{order,builtin,builtin.modinfo},kernel/drivers/block/brd.ko} \
		"/lib/modules/$1"
	depmod "$1"
}

# A system without DKMS or the checkout, whose every change lands in /tmp/changes
become_fresh_system() {
	local top

	RELEASE=$(uname -r) SECOND=$(<"$SHARE/second-kernel/release")
	cp -a "/lib/modules/$RELEASE" /tmp/modules
	rm -rf /usr/sbin/dkms /var/lib/{dkms/*,man-db/auto-update} \
		/usr/sbin/policy-rc.d /etc/dpkg/dpkg.cfg.d/* /etc/modules{,-load.d/*}
	mkdir /tmp/original
	mount --bind / /tmp/original
	for top in etc usr var; do
		mkdir -p /tmp/{changes,work}/"$top"
		mount -t overlay overlay "/$top" \
			-o "lowerdir=/$top,upperdir=/tmp/changes/$top,workdir=/tmp/work/$top"
	done
	rm -rf /lib/modules/*
	add_kernel "$RELEASE" /tmp/modules
	lend_headers "$RELEASE"
	mount -t tmpfs empty "$SRC"
	PATH=/usr/local/bin:/usr/sbin:/usr/bin
	export MAKEFLAGS='CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_DEBUG_INFO='
}

# The names of all that was made or changed, but for what is dpkg's, DKMS's own
# and the second kernel's. A directory that was there before is no change.
changes() {
	local path

	find /tmp/changes -printf '/%P\n' | while read -r path; do
		[[ -d /tmp/original$path && -d $path ]] || echo "$path"
	done | sort | grep -vE \
		"^/var/(lib/(dpkg|systemd|dkms/mok)|log|cache)|/modules/$SECOND(/(build|brd.ko|modules\\..*))?\$"
}

expect_no_changes_since() {
	expect_eq "$(changes | diff <(echo "$1") - || true)" '' "what is left behind"
	expect_exit 1 grep -rl blklat /lib/modules/*/modules.{dep,alias}
	expect_exit 1 test -e /sys/module/blklat
	hash -r
	expect_exit 1 command -v blklat
}

expect_histogram_and_link() {
	local disk

	disk=$(disk_by_serial nvme)
	expect_exit 0 blklat hist "$disk" -- \
		dd "if=/dev/$disk" of=/dev/null bs=4k count=123 iflag=direct
	expect_match "$OUT" $'\nread +123 '
	expect_exit 0 blklat link "$disk"
	expect_match "$OUT" "^$disk +PCIe Gen1 x1"
}

expect_load_at_boot() {
	unload_blklat
	/lib/systemd/systemd-modules-load
	expect_exit 0 test -d /sys/module/blklat
}

# The same code, calling itself 0.0.1.
load_older_module() {
	local module version

	module=$BUILD/installed/lib/modules/$(uname -r)/extra/blklat.ko
	version=$(modinfo -F version "$module")
	LC_ALL=C sed "s/${version//./[.]}\\x00/0.0.1\\x00/g" "$module" >/tmp/older.ko
	insmod /tmp/older.ko
	expect_eq "$(</sys/module/blklat/version)" 0.0.1 "the older version"
}
