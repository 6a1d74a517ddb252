# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="survive PCI removal, USB unplugging and unbinding under load"
DEVICES=(nvme:steady "nvme:victim,switch" uas usb-storage sd)
SLOW=1
# shellcheck source=tests/guest/lib/load.sh
. "$SRC/tests/guest/lib/load.sh"

# take_away SERIAL COMMAND...: while requests are queued for it
take_away() {
	local disk reads fio

	disk=$(disk_by_serial "$1")
	reads=$(disk_stat "$disk" reads)
	nice -n 10 fio --thread --name=victim "--filename=/dev/$disk" --direct=1 \
		--allow_file_create=0 --ioengine=libaio --iodepth=16 \
		--rw=randread --time_based --runtime=1h &>/dev/null &
	fio=$!
	wait_until has_read "$disk" $((reads + 20))
	"${@:2}"
	wait_until test ! -e "/sys/block/$disk"
	# fio can wait for ever for requests that it failed to submit.
	kill -9 "$fio" 2>/dev/null || true
	wait "$fio" 2>/dev/null || true
	expect_no_match "$(blklat hist --json)" "\"$disk\"" "the disks left"
	forget_windows
}

put() {
	echo "$1" >"$2"
}

# rebind SERIAL PATH: of the device, from the disk's directory
rebind() {
	local device driver

	device=$(realpath "/sys/block/$(disk_by_serial "$1")/$2")
	driver=$(realpath "$device/driver")
	take_away "$1" put "${device##*/}" "$driver/unbind"
	put "${device##*/}" "$driver/bind"
}

# remove_and_rescan PATH: the drive, or a bridge above it
remove_and_rescan() {
	take_away victim put 1 \
		"$(realpath "/sys/block/$(disk_by_serial victim)/$1")/remove"
	put 1 /sys/bus/pci/rescan
}

run() {
	start_load "$(disk_by_serial steady)"
	remove_and_rescan device/device
	remove_and_rescan device/device/../..
	rebind victim device/device
	expect_counting "$(disk_by_serial victim)"

	# The SCSI device keeps its queue, and gets a new disk on it.
	rebind uas device
	expect_counting "$(disk_by_serial uas)"
	rebind sd device
	expect_counting "$(disk_by_serial sd)"

	take_away uas qemu_monitor "qom-set uas attached false"
	qemu_monitor "qom-set uas attached true"
	expect_counting "$(disk_by_serial uas)"
	take_away usb-storage qemu_monitor device_del usb-storage
	stop_load
	expect_counting "$(disk_by_serial steady)"
}
