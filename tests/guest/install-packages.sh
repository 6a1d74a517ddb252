# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the packages work, follow a kernel update, and leave nothing behind"
# shellcheck source=tests/guest/install.bash
. "$SRC/tests/guest/install.bash"
SLOW=1 KERNELS=(6.12) DEVICES=(nvme) BLKLAT=absent
PACKAGES=("${INSTALL_PACKAGES[@]}")
CPUS=1 MEMORY=2048 TIME_LIMIT=1800

prepare() {
	fetch_dkms_and_second_kernel
	serve_kbuild
	CFLAGS=-O0 make -C "$SRC" deb O="$PWD"
	mkdir tree
	cp -r "$SRC"/{Makefile,scripts} tree
}

# As the postinst of a kernel's package does.
expect_build_for_new_kernel() {
	add_kernel "$SECOND" "$SHARE/second-kernel/modules"
	lend_headers "$SECOND"
	/etc/kernel/postinst.d/dkms "$SECOND"
	expect_match "$(modinfo -k "$SECOND" -F vermagic blklat)" "^$SECOND "
}

run() {
	local before

	become_fresh_system
	dpkg -i "$SHARE"/dkms_*.deb
	before=$(changes)

	dpkg -i "$SHARE"/deb/*.deb
	expect_exit 0 test -d /sys/module/blklat
	expect_histogram_and_link
	expect_load_at_boot
	expect_eq "$(modinfo -F signer blklat)" 'DKMS module signing key' signer
	expect_exit 1 systemctl is-enabled blklat-metrics.timer
	expect_eq "$OUT" disabled "the timer"
	expect_build_for_new_kernel

	expect_exit 2 make -C "$SHARE/tree" uninstall
	expect_match "$ERR" 'the package blklat is installed'

	systemctl enable blklat-metrics.timer
	dpkg --purge blklat blklat-dkms
	expect_eq "$(dkms status)" '' "what DKMS knows"
	expect_no_changes_since "$before"
}
