# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a drive that the kernel has given up on is neither asleep nor passed over"
DEVICES=(nvme:silent nvme:failed)
# It removes a disk whose reset failed.
NOT_KERNELS=(6.1)

reset() {
	echo 1 >"/sys/block/$1/device/reset_controller" 2>/dev/null || true
}

# The kernel takes a device that reads as all ones to have no power.
silence() {
	local drive

	drive=$(pci_address "$1")
	overlay "$drive" gone
	reset "$1"
	expect_eq "$(<"/sys/bus/pci/devices/$drive/power_state")" D3cold "its power"
}

# With its registers moved away, a read times out and the reset fails.
fail_reset() {
	echo 1000 >"/sys/block/$1/queue/io_timeout"
	setpci -s "$(pci_address "$1")" BASE_ADDRESS_0=0
	dd if="/dev/$1" of=/dev/null bs=4k count=1 iflag=direct 2>/dev/null || true
	wait_until grep -qx 0 "/sys/block/$1/size"
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	silent=$(disk_by_serial silent) failed=$(disk_by_serial failed)
	fail_reset "$failed"
	silence "$silent"

	expect_exit 1 blklat link --json "$silent"
	expect_json "$OUT" '.disks[0].link | .verdict, .cause' 'down unreachable'
	expect_exit 1 blklat check --load --json
	expect_json "$OUT" '.disks | map(.load)' '[null,null]' \
		".disks[] | select(.name == \"$silent\").findings[0].id" link-down
	expect_exit 1 blklat check -v --load "$failed"
	expect_match "$OUT" '\[timeouts\]'
	expect_no_match "$OUT" 'needs root'
}
