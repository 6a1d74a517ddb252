# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="an install that runs out of room changes nothing; a kernel without tracepoints is refused"
PACKAGES=(scdoc)

# In a mount namespace: install onto a small disk, fill it, and install again.
on_a_full_disk() {
	local install=(make -s -C "$SRC" install DKMS=yes "DESTDIR=$PWD/disk")

	mount -t tmpfs -o size=16m none disk
	"${install[@]}"
	echo 'the earlier version' >disk/usr/local/bin/blklat
	head -c 16M /dev/zero >disk/filler 2>/dev/null || true
	truncate -s -64K disk/filler
	find disk -type d -print -o -exec cksum {} + | sort >before
	"${install[@]}" 2>said || echo $? >status
	find disk -type d -print -o -exec cksum {} + | sort >after
}

full_disk() {
	local user=(--map-root-user)

	((EUID)) || user=()
	unshare "${user[@]}" --mount true || skip "there are no mount namespaces here"
	mkdir disk
	export -f on_a_full_disk
	unshare "${user[@]}" --mount bash -ec on_a_full_disk
	expect_eq "$(<status)" 2
	expect_match "$(<said)" 'No space left.*nothing was changed'
	expect_match "$(<before)" 'disk/usr/src/blklat-.*/Kbuild'
	expect_exit 0 diff before after
}

no_tracepoints() {
	mkdir -p headers/include/{config,generated}
	touch headers/Makefile
	echo CONFIG_MODULES=y >headers/include/config/auto.conf
	echo '#define UTS_RELEASE "6.12.0-lean"' >headers/include/generated/utsrelease.h
	expect_exit 2 make -s -C "$SRC" module "KDIR=$PWD/headers" "O=$PWD"
	expect_match "${ERR//$'\n'/ }" 'needs CONFIG_TRACEPOINTS, which 6.12.0-lean was built without'

	# As DKMS comes to it.
	expect_exit 2 make -f "$SRC/Kbuild" VERSION=6 PATCHLEVEL=12 CONFIG_MODULES=y
	expect_match "$ERR" 'needs a kernel with CONFIG_TRACEPOINTS'
}

run() {
	no_tracepoints
	full_disk
}
