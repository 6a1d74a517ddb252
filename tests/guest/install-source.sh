# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="from a fresh clone: make run, and make install without and with DKMS"
# shellcheck source=tests/guest/install.bash
. "$SRC/tests/guest/install.bash"
SLOW=1 KERNELS=(6.12) DEVICES=(nvme) BLKLAT=absent
PACKAGES=("${INSTALL_PACKAGES[@]}")
CPUS=1 MEMORY=2048 TIME_LIMIT=1800

prepare() {
	fetch_dkms_and_second_kernel
	"$RIG/snapshot" "$PWD/blklat.git"
	serve_kbuild
	tar -cf cli.tar -C "$SRC" build/obj build/blklat
}

run_in_place_of_older_module() {
	expect_exit 0 make run
	echo "$OUT"
	expect_match "$OUT" $'\nnvme0n1 .* PCIe Gen1 x1'
	expect_no_match "$OUT" 'EMULATED'
	expect_eq "$(</sys/module/blklat/version)" \
		"$(modinfo -F version build/blklat.ko)" "the loaded version"
}

install_without_dkms() {
	local before

	before=$(changes)
	expect_exit 0 make install
	expect_match "${OUT//$'\n'/ }" 'a kernel update will need a rebuild'
	expect_histogram_and_link
	expect_load_at_boot
	expect_exit 0 make uninstall
	expect_no_changes_since "$before"
}

install_with_dkms() {
	local before

	dpkg -i "$SHARE"/dkms_*.deb
	pretend_installed linux-image-cloud-amd64 1 "Depends: linux-image-$RELEASE"
	before=$(changes)
	expect_exit 0 make install
	echo "$OUT"
	expect_match "${OUT//$'\n'/ }" 'sudo apt install .*linux-headers-cloud-amd64'
	expect_match "$(dkms status)" "^blklat/[0-9.]+, ${RELEASE/+/.}, .*: installed$"

	# The packages have the same source, and their test adds a second kernel.
	mv /tmp/blklat /tmp/moved
	expect_histogram_and_link
	expect_load_at_boot

	systemctl enable blklat-metrics.timer
	expect_exit 0 make uninstall
	expect_eq "$(dkms status)" '' "what DKMS knows"
	expect_no_changes_since "$before"
}

run() {
	load_older_module
	become_fresh_system
	git config --global safe.directory '*'
	git clone --quiet "file://$SHARE/blklat.git"
	cd blklat || return
	# As if just built, which install-demo does see to.
	tar -xmf "$SHARE/cli.tar"

	run_in_place_of_older_module
	install_without_dkms
	install_with_dkms
}
