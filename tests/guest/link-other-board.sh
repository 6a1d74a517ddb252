# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="another board gets no Pi's advice, and its num-lanes is only an upper limit"
KERNELS=(arm64)
DEVICES=(nvme)
# shellcheck source=tests/guest/lib/pi5.sh
. "$SRC/tests/guest/lib/pi5.sh"

prepare() {
	dress_board 2 0 "Some Other Board" example,pcie
	fdtput -t u board.dtb /pcie@10000000 num-lanes 2
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	pi5_link nvme0n1 3 2 2
	expect_verdict nvme0n1 0 limited/config "${PCIE[1]}" \
		'.advice | test("max-link-speed is 2"), test("dtparam")' 'true false'

	set_link nvme0n1 2 4
	retrain nvme0n1 2 2
	expect_verdict nvme0n1 0 ok/port "${PCIE[1]}" '.hops[0].device_tree_width' 2
	retrain nvme0n1 2 1
	expect_verdict nvme0n1 0 limited/narrow "${PCIE[1]}"
	banish_blklat
	expect_exit 0 as_user blklat link --json
	expect_json "$OUT" .source sysfs '.disks[0].link | .verdict, .hops[0].device_tree_width' 'limited 2'

	remove_drive
	expect_exit 1 blklat link --expect gen3
	expect_match "$OUT" "^No: there is no PCIe disk\.[[:space:]]Read from sysfs"
}
