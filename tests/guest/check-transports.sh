# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="check on SD, USB and multipath, through a reset, and as a disk is pulled"
KERNELS=(6.12)
DEVICES=(nvme sd uas)
QEMU_ARGS=(-device "nvme-subsys,id=subsystem,nqn=shared"
	-device "nvme,id=path,serial=shared,subsys=subsystem"
	-drive "if=none,id=shared,driver=null-co,size=64M,read-zeroes=on"
	-device "nvme-ns,drive=shared,bus=path,shared=on")
SLOW=1
TIME_LIMIT=600

has_seen() {
	[[ $(tr -s '\n ' ' ' <followed) == *"$1"* ]]
}

other_transports() {
	local disks=("$(disk_by_serial sd)" "$(disk_by_serial shared)") status=0

	expect_match "$(blklat set "${disks[0]}")" "slow past 500 ms"
	# A busy host can add a stall, and so a warning.
	MAY_EXIT=1 blklat check --load --json "${disks[@]}" >report || status=$?
	expect_between $status 0 1 status
	expect_json "$(<report)" \
		'.disks[].link.type' "mmc pcie" \
		'.disks[].under' "null ${disks[1]}" \
		'.disks[].load | .sequential.bytes_per_s > 0 and .random.iops > 0' "true true" \
		'.disks[1].temperature.last_c | round' 50
}

# Without bus mastering the drive does nothing until the driver resets it.
retried_after_a_reset() {
	local disk

	disk=$(disk_by_serial nvme)
	echo 1000 >"/sys/block/$disk/queue/io_timeout"
	setpci -s "$(pci_address "$disk")" COMMAND=0:4
	expect_exit 0 io-script "/dev/$disk" read=1600
	expect_match "$(dmesg | grep nvme)" "reset controller|will reset"
	expect_exit 1 blklat check --json "$disk"
	expect_json "$OUT" '.disks[0].findings[0].id' timeouts .disks[0].ops.read.errors 0
	wait_until has_seen "$disk timeout read of 4 KiB at sector 1600: timed out"
}

pulled_under_load() {
	local disk checker status=0

	disk=$(disk_by_serial uas)
	MAY_EXIT=1 blklat check --load "$disk" >report 2>&1 &
	checker=$!
	wait_until has_read "$disk" $(($(disk_stat "$disk" reads) + 8))
	qemu_monitor "qom-set uas attached false"
	wait $checker || status=$?
	expect_eq $status 1 status
	expect_match "$(<report)" "$disk went away while it was being read"
	wait_until has_seen "$disk disk went away"
}

followed_through_a_reload() {
	unload_blklat
	modprobe blklat
	wait_until has_seen "$(make_null_disk) disk came"
	kill "$follower"
	expect_exit 0 wait "$follower"
}

run() {
	echo 2 >/sys/module/nvme_core/parameters/admin_timeout
	: >followed
	blklat events --follow >>followed &
	follower=$!
	other_transports
	retried_after_a_reset
	pulled_under_load
	followed_through_a_reload
}
