# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="each kind of link equals what lspci, debugfs and sysfs say"
DEVICES=(nvme sd uas usb-storage virtio)

check_pcie() {
	local disk speed gen width wire

	disk=$(disk_by_serial nvme)
	pcie_path "$disk"
	expect_verdict "$disk" 0 ok/drive "${PCIE[1]}" \
		'[.type, .gen, .ceiling.wire_bytes_per_s]' '["pcie",1,250000000]' \
		'.hops[] | .above.address, .below.address' "${PCIE[*]}"
	for speed in "2 1 500" "3 4 3938"; do
		read -r gen width wire <<<"$speed"
		set_link "$disk" "$gen" "$width"
		expect_verdict "$disk" 0 ok/drive "${PCIE[1]}" .gen "$gen" \
			'.ceiling.wire_bytes_per_s / 1e6 | floor' "$wire"
	done
}

# ios FIELD: the start of its line in the host's own account
ios() {
	[[ $(</sys/kernel/debug/mmc0/ios) =~ $'\n'?$1:$'\t'+([^$'\n']*) ]] &&
		echo "${BASH_REMATCH[1]}"
}

check_sd() {
	local clock actual

	clock=$(ios ^clock) actual=$(ios 'actual clock')
	expect_eq "$(ios 'timing spec'), $(ios 'bus width'), $(ios 'signal voltage')" \
		'2 (sd high-speed), 2 (4 bits), 0 (3.30 V)' ios
	expect_json "$(blklat link --json "$(disk_by_serial sd)")" \
		'.disks[0].link.hops[] | [.mode, .width, .signal_mv]' '["hs",4,3300]' \
		'.disks[0].link.hops[] | .clock_hz, .actual_clock_hz' \
		"${clock% Hz} ${actual% Hz}" \
		.disks[0].link.ceiling.wire_bytes_per_s $((${actual% Hz} / 2))
}

# check_usb DRIVER: which is also the device's serial number
check_usb() {
	local disk device

	disk=$(disk_by_serial "$1")
	device=$(realpath "/sys/block/$disk/device/../../../..")
	expect_json "$(as_user blklat link --json "$disk")" \
		'.disks[0].link | .type, .driver, .verdict' "usb $1 ok" \
		'.disks[0].link.hops[] | .address, .bits_per_s / 1e6, .id' \
		"${device##*/} $(<"$device/speed") $(<"$device/idVendor"):$(<"$device/idProduct")"
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	check_pcie
	check_sd
	check_usb uas
	check_usb usb-storage

	expect_exit 0 blklat link
	expect_match "$OUT" 'nvme0n1  PCIe Gen3 x4 \(8 GT/s\)  ok'
	expect_match "$OUT" 'No PCIe, SATA, mmc or USB link of its own: vda$'
	expect_no_match "$OUT" $'[^\n]{81}'
	expect_match "$(blklat)" 'nvme0n1 +- +PCIe Gen3 x4 +ok' overview

	expect_exit 0 blklat link --expect USB3
	expect_exit 1 blklat link --expect sdr104
	expect_match "$OUT" '^No: mmcblk0 is SD HS x4, short of sdr104'
	expect_exit 1 blklat link --expect hs400
	expect_eq "$OUT" "No: there is no eMMC disk."
	expect_exit 1 blklat link vda --expect gen1
	expect_exit 2 blklat link --expect fast
	expect_match "$ERR" 'does not know "fast".*gen3x4'
}
