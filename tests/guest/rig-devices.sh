# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the rig's devices and helpers do what other scenarios rely on"
KERNELS=(6.12 arm64)
DEVICES=(nvme:plain "nvme:held,blkdebug,switch" sd uas usb-storage virtio)
SLOW=1

driver_of() {
	basename "$(realpath "/sys/block/$(disk_by_serial "$1")/$2/driver")"
}

# The parent becomes sleep, which reaps nothing.
unreaped_process() {
	local child

	read -r child < <(sleep 300 & echo $! && exec sleep 300)
	expect_exit 0 is_running "$child"
	wait_until pgrep -xf 'sleep 300' -P "$BASHPID"
	kill -KILL "$child"
	wait_until grep -q ') Z ' "/proc/$child/stat"
	expect_exit 1 is_running "$child"
}

# The rest of the watcher is tested on the host, in rig-assertions.
watched_as_any_user() {
	as_user blklat --typo 2>/dev/null || true
	expect_match "$(CHECKS=/dev/null judge_watched 2>&1)" "'blklat --typo' ended with 2"
	rm "$WATCHED"/*
}

# An offline disk refuses an open as one does that the kernel is still adding.
found_only_if_it_opens() {
	local disk

	disk=$(make_scsi_disk)
	expect_match "$disk" '^sd[a-z]$'
	echo offline >"/sys/block/$disk/device/state"
	expect_exit 1 first_disk "/sys/block/$disk"
	echo running >"/sys/block/$disk/device/state"
	expect_eq "$(first_disk "/sys/block/$disk")" "$disk" "the disk, running again"
}

run() {
	unreaped_process
	watched_as_any_user
	expect_exit 1 grep -w cx16 /proc/cpuinfo
	expect_eq "$(driver_of plain device/device)" nvme
	expect_eq "$(driver_of sd device)" mmcblk
	expect_eq "$(driver_of uas device/../../..)" uas
	expect_eq "$(driver_of usb-storage device/../../..)" usb-storage
	expect_eq "$(driver_of virtio device)" virtio_blk
	found_only_if_it_opens
	expect_eq "$(<"/sys/block/$(make_null_disk size=8)/size")" 16384
	expect_eq "$(as_user id -u)" 65534
	expect_exit 0 as_user blklat --help
	expect_exit 0 mdadm --version

	disk=$(disk_by_serial held)
	hold_next held read
	dd if="/dev/$disk" of=/dev/null bs=4k count=1 iflag=direct status=none &
	wait_until in_flight "$disk" 1
	pause 0.5
	expect_eq "$(disk_stat "$disk" in_flight)" 1 "held requests"
	release held
	wait $!

	suspend_and_resume
	expect_eq "$(</sys/power/suspend_stats/success)" 1 suspends

	disk=$(disk_by_serial uas)
	qemu_monitor device_del uas
	wait_until test ! -e "/sys/block/$disk"
	expect_match "$(qemu_monitor info status)" running
}
