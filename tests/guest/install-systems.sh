# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="dressed as Armbian, Pi OS and Ubuntu, take the right packages or advice"
# The package names and layouts are those systems'. apt, dpkg and DKMS are real,
# but the packages are stand-ins, whose "build" copies the rig's module.
# shellcheck source=tests/guest/install.bash
. "$SRC/tests/guest/install.bash"
SLOW=1 KERNELS=(6.12) DEVICES=(nvme) BLKLAT=absent PACKAGES=(dpkg-dev)
TIME_LIMIT=1800

HWE_GCC=x86_64-linux-gnu-gcc-12

# pack PACKAGE VERSION: what is in "files"
pack() {
	mkdir -p files/DEBIAN repository
	printf '%s\n' "Package: $1" "Version: $2" 'Architecture: all' \
		'Maintainer: none' 'Description: none' >files/DEBIAN/control
	dpkg-deb --root-owner-group --build files repository
	rm -r files
}

# make_headers ROOT RELEASE [COMPILER]
# shellcheck disable=SC2016 # make expands them
make_headers() {
	local dir=$1/usr/lib/modules/$2/build

	mkdir -p "$dir/include/generated"
	echo "#define UTS_RELEASE \"$2\"" >"$dir/include/generated/utsrelease.h"
	echo "CONFIG_CC_VERSION_TEXT=\"${3:-gcc} (GCC) 12.3.0\"" >"$dir/.config"
	printf 'modules:\n\t@echo %s; cp /tmp/blklat.ko $(M)\n' \
		"built for $2 with \$(CC)" >"$dir/Makefile"
}

prepare() {
	umask 022
	build_uname
	fetch_dkms
	make_headers files 6.1.99-vendor-rk35xx
	pack linux-headers-vendor-rk35xx 25.2.3
	make_headers files 6.1.115-vendor-rk35xx
	pack linux-headers-vendor-rk35xx 25.8.1
	make_headers files 6.12.44-current-rockchip64
	pack linux-headers-current-rockchip64 25.8.1
	make_headers files 6.8.0-60-generic $HWE_GCC
	pack linux-headers-6.8.0-60-generic 6.8.0-60.63~22.04.1
	install -D /bin/true files/usr/bin/$HWE_GCC
	pack gcc-12 12.3.0-1ubuntu1~22.04
	(cd repository && dpkg-scanpackages --multiversion . >Packages)
}

# dress RELEASE OS_RELEASE_LINE...: with all that a build needs but the kernel's part
dress() {
	local package

	echo "== $*" >&2
	release=$1
	unload_blklat
	rm -rf /etc/{os-release,rpi-issue,armbian-release} "/lib/modules/$release"
	printf '%s\n' "${@:2}" >/etc/os-release
	: >/var/lib/dpkg/status
	for package in $(cd "$SRC" && sh -c \
		'. scripts/common.sh; . scripts/kernel.sh; echo $BUILD_PACKAGES'); do
		pretend_installed "$package" 1
	done
}

# expect_said STATUS ERE COMMAND...
expect_said() {
	expect_exit "$1" as_release "$release" "${@:3}"
	printf '%s\n' "\$ ${*:3}" "$OUT" "$ERR"
	expect_match "${OUT//$'\n'/ } ${ERR//$'\n'/ }" "$2"
}

in_tree() {
	make -s -C "$SRC" O=/tmp/tree "$@"
}

# Only the program's build is left out.
make_run() {
	PATH=/tmp/no-cli:$PATH O=/tmp/tree "$SRC/scripts/run"
}

expect_main_job() {
	expect_said 0 "built for ${release/+/.} with $1 .* nvme0n1 .*PCIe Gen1 x1" make_run
	expect_exit 0 test -d /sys/module/blklat
}

# expect_refusal ERE COMMAND...: that is short, and points to what does work
expect_refusal() {
	expect_said 2 "$1.*\"blklat link\"" "${@:2}"
	expect_between "$(wc -l <<<"$ERR")" 2 11 "lines of refusal"
	expect_no_match "$ERR" $'[^\n]{81}'
	expect_no_match "$OUT$ERR" 'make demo|are needed'
}

# armbian RELEASE VERSION
armbian() {
	dress "$1" ID=debian VERSION_CODENAME=bookworm
	echo "VERSION=$2" >/etc/armbian-release
	pretend_installed "linux-image-${1#*-}" "$2"
}

on_armbian() {
	armbian 6.1.99-vendor-rk35xx 25.2.3
	expect_said 2 'apt install linux-headers-vendor-rk35xx=25.2.3"' blklat
	expect_main_job cc

	armbian 6.12.44-current-rockchip64 25.8.1
	expect_said 2 'apt install linux-headers-current-rockchip64=25.8.1"' blklat
	expect_main_job cc

	# An image can be newer than all that the archive has.
	armbian 6.18.8-current-rockchip64 26.2.1
	expect_said 2 'nvme0n1 +PCIe Gen1 x1.*apt list -a linux-headers-current-rockchip64' \
		make_run
	expect_exit 1 grep linux-headers /var/lib/dpkg/status

	# Its image was upgraded since boot.
	armbian 6.1.84-vendor-rk35xx 25.8.1
	expect_said 2 'has no headers.* reboot first' make_run
	expect_no_match "$ERR" 'apt cannot install'

	armbian 5.10.160-legacy-rk35xx 24.2.1
	expect_refusal 'Linux 6.1 or later.*armbian-config' make_run
}

on_32_bit_pi_os() {
	local each

	for each in 6.12.47+rpt-rpi-v8 6.1.21-v8+; do
		dress $each ID=raspbian ID_LIKE=debian
		echo 'Raspberry Pi reference' >/etc/rpi-issue
		expect_refusal 'ships no headers.* Use the 64-bit OS' blklat
		expect_refusal 'ships no headers.* Use the 64-bit OS' in_tree module
		expect_refusal 'nvme0n1 +PCIe Gen1 x1.*Use the 64-bit OS' make_run
	done

	dress 6.12.47+rpt-rpi-v7 ID=raspbian ID_LIKE=debian
	expect_said 2 'apt install linux-headers-6.12.47.rpt-rpi-v7"' blklat
	dress 6.12.47+rpt-rpi-v8 ID=debian
	expect_said 2 'apt install linux-headers-6.12.47.rpt-rpi-v8"' blklat
	install -D /dev/stdin /tmp/armhf/dpkg <<<$'#!/bin/sh\necho armhf'
	PATH=/tmp/armhf:$PATH expect_refusal 'Use the 64-bit OS' blklat
}

on_ubuntu_22_04() {
	local hwe='Linux 6.1 or later.*apt install linux-generic-hwe-22.04 gcc-12"'

	dress 5.15.0-141-generic ID=ubuntu VERSION_CODENAME=jammy
	make_headers / "$release"
	expect_refusal "$hwe" blklat
	expect_refusal "$hwe" in_tree module
	expect_refusal "$hwe" in_tree run
	expect_refusal "$hwe" in_tree install

	dress 6.8.0-60-generic ID=ubuntu VERSION_CODENAME=jammy
	rm -f /usr/bin/$HWE_GCC
	expect_said 2 'linux-headers-6.8.0-60-generic gcc-12".*-generic-hwe-22.04 ' blklat
	expect_main_job $HWE_GCC

	# The desktop comes with the headers, but without their compiler.
	dpkg --purge gcc-12
	expect_main_job $HWE_GCC
}

# To skip an old kernel must not fail its installation.
dkms_and_an_old_kernel() {
	local version

	read -r _ version < <(blklat --version)
	dpkg-deb --fsys-tarfile "$SHARE"/dkms_*.deb | tar -x --keep-directory-symlink -C /
	mkdir -p /var/lib/dkms "/usr/src/blklat-$version"
	cp "$SRC"/{dkms.conf,Kbuild} "/usr/src/blklat-$version"
	dkms add "blklat/$version"
	expect_exit 77 dkms install "blklat/$version" -k 5.15.0-141-generic
	expect_match "$ERR" 'Linux 6.1 or later; "blklat link"'
	expect_between "$(wc -l <<<"$OUT"$'\n'"$ERR")" 2 11 "lines of refusal"
	expect_exit 0 dkms autoinstall -k 5.15.0-141-generic
	expect_match "$ERR" 'Linux 6.1 or later; "blklat link"'
}

run() {
	mkdir /tmp/{tree,no-cli}
	cp "$BUILD/bin/blklat" /tmp/tree
	cp "$BUILD/installed/lib/modules/$(uname -r)/extra/blklat.ko" /tmp
	printf '#!/bin/sh\nexec /usr/bin/make -o /tmp/tree/blklat "$@"\n' >/tmp/no-cli/make
	chmod +x /tmp/no-cli/make
	rm -rf /etc/{apt,dpkg} /var/lib/{apt,dpkg} /var/cache/apt
	mkdir -p /etc/apt/{apt.conf,preferences}.d /var/lib/{apt/lists,dpkg/{info,updates}} \
		/var/{cache,log}/apt
	cp -r "$SHARE/repository" /tmp
	echo 'deb [trusted=yes] file:/tmp/repository ./' >/etc/apt/sources.list
	: >/var/lib/dpkg/status
	apt-get -qq update

	on_armbian
	on_32_bit_pi_os
	on_ubuntu_22_04
	dkms_and_an_old_kernel
}
