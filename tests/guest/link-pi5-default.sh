# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a Pi 5 as it comes is limited, and is given the line for config.txt"
KERNELS=(arm64)
DEVICES=("nvme,port.x-speed=8,port.x-width=1")
# shellcheck source=tests/guest/lib/pi5.sh
. "$SRC/tests/guest/lib/pi5.sh"

prepare() {
	dress_board 2 1
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	pi5_link nvme0n1 2 2 2
	expect_verdict nvme0n1 0 limited/config "${PCIE[1]}" \
		'.ceiling[] / 1e6 | round' '500 450' \
		'.advice | test("dtparam=pciex1_gen=3 .*/boot/firmware/config.txt")' true
	blklat link
	expect_exit 1 blklat link --expect gen3

	banish_blklat
	find_again nvme0n1
	expect_exit 0 as_user blklat link
	expect_match "$OUT" 'limited by configuration.*dtparam=pciex1_gen=3.*from sysfs'
	echo "$OUT"
	load_blklat

	# A drive that is on the bus has a link, even with no disk.
	echo "${PCIE[1]}" >/sys/bus/pci/drivers/nvme/unbind
	expect_exit 2 blklat link nvme0n1
	expect_no_match "$ERR" cable

	remove_drive
	expect_exit 0 blklat link
	expect_no_match "$OUT" cable "with no sign that a drive is fitted"
	for disk in nvme0n1 /dev/nvme0n1; do
		expect_exit 2 blklat link "$disk"
		expect_match "${ERR//$'\n'/ }" "no NVMe drive.*flat cable's orientation.*dtparam=pciex1 "
	done
	expect_exit 1 blklat link --expect gen3
	expect_match "${OUT//$'\n'/ }" "no NVMe drive.*flat cable's orientation.*dtparam=pciex1 "
	echo "$OUT"
}
