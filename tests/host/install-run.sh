# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="make run and make install on mock systems: what they do, refuse and say"

RELEASE=6.12.47+rpt-rpi-2712

# mock NAME SCRIPT: it also leaves a line in the log
mock() {
	# shellcheck disable=SC2016 # the mock expands it
	printf '#!/bin/bash\necho "%s $*" >>"$ROOT/log"\n%s\n' "$1" "${2-}" >"bin/$1"
	chmod +x "bin/$1"
}

# kernel_file PATH TEXT
kernel_file() {
	mkdir -p "root${1%/*}"
	echo "$2" >"root$1"
}

# The only programs on the PATH are mocks and a few that cannot do harm.
# shellcheck disable=SC2016 # the mocks expand these
new_system() {
	echo "== $1" >&2
	rm -rf bin root
	mkdir -p bin root/headers
	ln -s /usr/bin/{awk,dirname,env,fold,grep,nproc,sed,sleep,touch,rm} bin
	kernel_file /proc/sys/kernel/modules_disabled 0
	kernel_file /proc/self/status $'CapBnd:\t000001ffffffffff'

	mock cat 'exec /bin/cat "$ROOT$1"'
	mock uname "echo $RELEASE"
	mock id 'echo 1000'
	mock sudo '"$@"'
	mock make
	mock cc
	mock insmod
	mock rmmod
	mock dpkg 'echo arm64'
	mock dpkg-query '[[ $4 =~ ^(gcc|make|kmod)$ ]] && echo installed 1'
	kernel_file /etc/debian_version 13.1
	mock apt-cache 'echo "Filename: $2.deb"'
	mock_apt_get 'echo "Inst $HEADERS"'
}

# mock_apt_get SCRIPT: which answers --simulate
mock_apt_get() {
	mock apt-get "HEADERS=linux-headers-$RELEASE
		case \$* in
		*--simulate*) $1 ;;
		install*) touch \"\$KDIR/Makefile\" ;;
		esac"
}

# script STATUS NAME [VARIABLE=VALUE...]: sets $SAID and $CALLS
script() {
	expect_exit "$1" env -i PATH="$PWD/bin" ROOT="$PWD/root" \
		KDIR="$PWD/root/headers" "${@:3}" "tree/scripts/$2"
	SAID="$OUT $ERR" CALLS=$(<root/log)
	expect_no_match "$OUT"$'\n'"$ERR" $'[^\n]{81}'
	SAID=${SAID//$'\n'/ }
}

# on_terminal ANSWER STATUS
on_terminal() {
	expect_exit "$2" /usr/bin/script -qec "env -i PATH=$PWD/bin ROOT=$PWD/root \
		KDIR=$PWD/root/headers tree/scripts/run" /dev/null <<<"$1"
	CALLS=$(<root/log)
	expect_match "$OUT" 'Install them with apt\? \[Y/n\]'
}

expect_nothing_installed_or_loaded() {
	expect_no_match "$CALLS" 'apt-get install -qq|insmod|rmmod'
}

# expect_demo REASON
expect_demo() {
	script 0 run
	expect_match "$SAID" "$1.*the links .*\"make demo\" instead.*guest --kernel arm64"
	expect_nothing_installed_or_loaded
}

installs_what_is_missing() {
	local install

	new_system "a fresh system"
	script 0 run
	install=$(grep '^apt-get install -qq' root/log)
	expect_eq "$(grep -o ' linux-[^ ]*' <<<"$install")" \
		" linux-headers-$RELEASE" "the kernel's packages"
	expect_match "$install" ' --no-install-recommends .* libnl-genl-3-dev '
	expect_no_match "$install" ' gcc '
	expect_match "$CALLS" \
		'sudo [^/]*apt-get install -qq.*make .* module.*sudo [^/]*insmod build/blklat.ko'
	expect_match "$SAID" 'the overview .*sudo rmmod blklat'

	: >root/log
	script 0 run
	expect_no_match "$CALLS" apt-

	new_system "a terminal, and no"
	on_terminal n 2
	expect_nothing_installed_or_loaded
	new_system "a terminal, and yes"
	on_terminal '' 0
	expect_match "$CALLS" 'apt-get install -qq.*insmod'
}

stops() {
	new_system "apt would add a kernel"
	mock_apt_get 'echo "Inst linux-image-6.18.1+rpt-rpi-2712 (1:6.18.1)"'
	script 2 run
	expect_match "$SAID" 'would add a kernel: linux-image-6.18.1'
	expect_nothing_installed_or_loaded

	new_system "no sudo"
	rm bin/sudo
	script 2 run
	expect_match "$SAID" 'only root can load'
	touch root/headers/Makefile
	script 2 run
	expect_match "$SAID" 'the links .*only root can load'

	new_system "a module that does not build"
	mock make '[[ $* != *module ]]'
	script 2 run
	expect_match "$SAID" "the links .*does not build for ${RELEASE/+/.}"
	expect_no_match "$CALLS" insmod

	new_system "no apt, and no libraries"
	touch root/headers/Makefile
	rm bin/{apt-get,apt-cache,dpkg,dpkg-query} root/etc/debian_version
	mock make 'exit 2'
	script 2 run
	expect_match "$SAID" 'no apt.* libnl-genl-3-dev libsmartcols-dev libjansson-dev'
	rm root/headers/Makefile
	script 2 run
	expect_match "$SAID" 'no headers.*kernel-devel.*the demo needs Debian'
	expect_nothing_installed_or_loaded
}

falls_back_to_demo() {
	new_system "no module support"
	rm root/proc/sys/kernel/modules_disabled
	expect_demo 'takes no modules: it was built without'
	kernel_file /proc/sys/kernel/modules_disabled 1
	expect_demo 'takes no modules: kernel.modules_disabled'

	new_system "a container"
	kernel_file /proc/self/status $'CapBnd:\t00000000a80425fb'
	expect_demo 'takes no modules: .*container'

	new_system "headers that the mirror has dropped"
	mock_apt_get 'exit 100'
	expect_demo 'has no headers'
	mock apt-cache 'exit 100'
	expect_demo 'has no headers'
}

# install-systems has more, with the real apt.
knows_hopeless_kernels() {
	local release

	new_system "a 32-bit system on a 64-bit kernel"
	mock dpkg 'echo armhf'
	script 2 run
	expect_match "$SAID" 'the links .*cannot be built here.* Use the 64-bit OS'
	expect_nothing_installed_or_loaded

	for release in 4.19.0-27-amd64 5.10.0-33-amd64 6.0.12; do
		new_system "the headers of $release, in a container"
		kernel_file /proc/self/status $'CapBnd:\t00000000a80425fb'
		kernel_file /headers/include/generated/utsrelease.h \
			"#define UTS_RELEASE \"$release\""
		script 2 run
		expect_match "$SAID" "Linux 6.1 or later, not $release.*\"blklat link\""
		expect_no_match "$CALLS" 'apt-get|make|insmod'
	done
}

explains_refusals() {
	new_system "a module that is refused"
	mock insmod 'echo "insmod: Invalid module format" >&2; exit 1'
	script 2 run
	expect_match "$SAID" 'Invalid module format .*dmesg'
	kernel_file /sys/kernel/security/lockdown 'none [integrity] confidentiality'
	script 2 run
	expect_match "$SAID" 'the links .*Secure Boot.*sudo make install .*mokutil --import /var/'
	expect_no_match "$CALLS" rmmod

	new_system "an older module that stays in use"
	kernel_file /sys/module/blklat/initstate live
	mock insmod 'echo "insmod: File exists" >&2; exit 1'
	mock rmmod 'echo "rmmod: Module blklat is in use" >&2; exit 1'
	rm bin/sleep && mock sleep
	script 2 run
	expect_match "$SAID" 'cannot unload.* in use .*Stop the programs'
}

install_refuses() {
	local target

	for target in install uninstall; do
		new_system "make $target"
		script 2 "$target"
		expect_match "$SAID" "only root .*\"sudo make $target\""
	done
}

run() {
	mkdir -p tree/{build,tests/rig}
	cp -r "$SRC"/{scripts,include} tree
	# shellcheck disable=SC2016 # the mock expands it
	printf '#!/bin/sh\necho the ${1:-overview}${1:+s}\n' >tree/build/blklat
	# shellcheck disable=SC2016 # the mock expands them
	printf '#!/bin/sh\necho guest $1 $2\n' >tree/tests/rig/guest
	chmod +x tree/build/blklat tree/tests/rig/guest

	installs_what_is_missing
	stops
	falls_back_to_demo
	knows_hopeless_kernels
	explains_refusals
	install_refuses
}
