# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="Rockchip's eMMC host understates its clock, and gets the ceiling that was asked for"
KERNELS=(6.12 arm64)
MODULES=(mmc_block)

has_mode() {
	[[ $(blklat link --json mmcblk0) == *'"clock_hz":2'* ]]
}

run() {
	local asked

	modprobe fake_emmc compatible=rockchip,rk3588-dwcmshc
	disk_by_serial sd >/dev/null
	wait_until has_mode
	asked=$(awk '$1 == "clock:" { print $2 }' /sys/kernel/debug/mmc0/ios)
	expect_match "$(</sys/kernel/debug/mmc0/ios)" "actual clock:.$((asked * 2 / 3)) Hz"
	expect_json "$(blklat link --json mmcblk0)" \
		'.disks[0].link | [.hops[0].actual_clock_hz, .ceiling.wire_bytes_per_s]' \
		"[null,$((asked / 8))]"
}
