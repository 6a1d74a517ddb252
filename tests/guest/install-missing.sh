# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="say why the module is not loaded; load it in place of an older one"
# shellcheck source=tests/guest/install.bash
. "$SRC/tests/guest/install.bash"
KERNELS=(6.12) DEVICES=(nvme) BLKLAT=absent KERNEL_ARGS=(lsm=lockdown)

prepare() {
	build_uname
}

# expect_reason ERE [COMMAND...]
expect_reason() {
	local reason=$1

	shift
	expect_exit 2 "${@:-blklat}"
	expect_match "${ERR//$'\n'/ }" "^blklat: .*$reason"
	expect_no_match "$ERR" $'[^\n]{81}'
}

# "make run" where all is built already
make_run() {
	PATH=/tmp/idle:$PATH O=/tmp/tree "$SRC/scripts/run"
}

not_built() {
	expect_reason "not built for this kernel, .* \"sudo make install\""
	mkdir -p /var/lib/dkms/blklat
	expect_reason 'not built for this kernel, .* "sudo dkms autoinstall"'
	rmdir /var/lib/dkms/blklat

	echo 'vermagic=6.0.0-1-amd64 SMP' >/tmp/tree/blklat.ko
	expect_reason 'not built for this kernel' /tmp/tree/blklat
	cp "$module" /tmp/tree
}

no_headers() {
	mv "$modules/build" "$modules/away"
	expect_reason "headers .* missing .*apt install linux-headers-${release/+/.}\""
	mv "$modules/away" "$modules/build"

	expect_reason 'linux-headers-6.12.47\+rpt-rpi-2712".* linux-headers-rpi-2712 ' \
		as_release 6.12.47+rpt-rpi-2712 blklat
	expect_reason 'apt install linux-headers-6.8.0-51-generic"' \
		as_release 6.8.0-51-generic blklat
	expect_reason '5.10.0-33-amd64: it needs Linux 6.1 or later .*"blklat link"' \
		as_release 5.10.0-33-amd64 blklat
	: >/etc/rpi-issue
	expect_reason 'apt install raspberrypi-kernel-headers"' \
		as_release 6.1.21-v8+ blklat
	rm /etc/debian_version
	expect_reason kernel-devel as_release 6.11.4-301.fc41.x86_64 blklat
}

not_root() {
	expect_reason 'not root .*"sudo insmod /tmp/tree/blklat.ko"' \
		as_user /tmp/tree/blklat
	expect_reason 'not installed .*"insmod /tmp/tree/blklat.ko"' /tmp/tree/blklat
	expect_reason 'container' setpriv --bounding-set=-sys_module blklat

	# Copies, since the checkout may be in a directory that others cannot enter.
	rm "$modules"/{extra,modules.*}
	cp -r "$BUILD/installed$modules"/{extra,modules.*} "$modules"
	echo 'blacklist blklat' >/etc/modprobe.d/blklat.conf
	chmod 600 "$modules/modules.dep"
	expect_reason 'modules.dep, which you may not read.* sudo' as_user blklat
	chmod 644 "$modules/modules.dep"
	expect_reason 'not root .*"sudo modprobe blklat"' as_user blklat
	expect_reason 'did not load by itself .*"modprobe blklat"'
	rm /etc/modprobe.d/blklat.conf
}

replace_older() {
	local version next

	version=$(modinfo -F version "$module")
	expect_eq "$(blklat --version)" "blklat $version"$'\nmodule not loaded'
	load_older_module
	expect_eq "$(blklat --version)" "blklat $version"$'\nmodule 0.0.1'
	expect_exit 0 blklat hist -i 10ms -c 2
	expect_match "${ERR//$'\n'/ }" \
		"^blklat: the loaded module is version 0.0.1, but this program is ${version}[^:]*rmmod[^:]*\$"

	expect_exit 0 make_run
	expect_match "$OUT" $'\nnvme0n1 .* PCIe Gen1 x1 .*sudo rmmod blklat'
	expect_eq "$(</sys/module/blklat/version)" "$version" "the loaded version"
	expect_eq "$ERR" '' "the warnings"

	[[ $OUT =~ sudo\ (/tmp/tree/blklat\ hist.*iflag=direct) ]]
	next=${BASH_REMATCH[1]}
	expect_exit 0 eval "$next"
	expect_match "$OUT" $'\nread +[1-9]'
	expect_eq "$(disk_stat nvme0n1 writes)" 0 writes
}

finds_newer_kernels() {
	mkdir -p /lib/modules/{5.15.0-1,6.100.0-1,7.0.0-1}/build
	touch /lib/modules/{5.15.0-1,6.100.0-1}/build/Makefile
	expect_eq "$(cd "$SRC" &&
		sh -c '. scripts/common.sh; . scripts/kernel.sh; newer_kernels')" 6.100.0-1
}

secure_boot() {
	local enrol='Secure Boot.* signature .*mokutil --import /var/lib/dkms/mok.pub'

	mount -t securityfs securityfs /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	expect_reason "$enrol" make_run
	expect_exit 0 test -d /sys/module/blklat
	unload_blklat
	expect_reason "$enrol" as_user blklat

	umount /sys/kernel/security
	echo 1 >/sys/module/module/parameters/sig_enforce
	echo ID=ubuntu >/etc/os-release
	expect_reason 'Secure Boot.*--import /var/lib/shim-signed/mok/MOK.der'
}

run() {
	release=$(uname -r)
	modules=/lib/modules/$release
	module=$BUILD/installed$modules/extra/blklat.ko
	mkdir /tmp/{tree,idle}
	cp "$BUILD/bin/blklat" /tmp/tree
	ln -s /bin/true /tmp/idle/make

	not_built
	no_headers
	not_root
	replace_older
	finds_newer_kernels
	secure_boot
	echo 1 >/proc/sys/kernel/modules_disabled
	expect_reason 'takes no modules.*"make demo"'
}
