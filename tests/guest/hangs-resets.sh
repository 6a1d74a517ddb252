# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="count NVMe resets, time a long one, and take no sleep or new scheduler for one"
DEVICES=("nvme,blkdebug" nvme:other)
SLOW=1

RESETS='.disks[0].findings[] | select(.id == "resets")'

reset() {
	echo 1 >"/sys/block/$disk/device/reset_controller"
}

# A busy host adds stalls of its own, so the status may be either.
check_json() {
	MAY_EXIT=1 blklat check --json "$disk" "$@" || true
}

has() {
	[[ $(MAY_EXIT=1 blklat "$1" --json "$disk") == *$2* ]]
}

no_resets() {
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	echo none >"/sys/block/$disk/queue/scheduler"
	suspend_and_resume
	io-script "/dev/$disk" read=0
	expect_eq "$(dmesg | grep -c "nvme ${disk%n1}: .* queues")" 2 "starts of the controller"
	pause 3
	expect_json "$(check_json)" .disks[0].trouble.resets 0
}

short_ones() {
	expect_json "$(check_json -- sh -c "echo 1 >/sys/block/$disk/device/reset_controller")" \
		.disks[0].trouble.resets 1 "$RESETS | .severity" info
	reset
	reset
	expect_exit 1 as_user blklat check --json "$disk"
	expect_json "$OUT" "$RESETS | .severity" warning \
		"$RESETS | .text | test(\"reset 3 times, the latest\")" true
	expect_json "$(blklat events --json)" '.events[] | select(.kind == "reset").disk' \
		"$disk $disk $disk"
	expect_match "$(blklat metrics)" "blklat_resets_total\{device=\"$disk\"\} 3"
	expect_match "$(blklat metrics)" "blklat_resets_total\{device=\"$(disk_by_serial other)\"\} 0"
}

# With its interrupts masked, the drive seems not to answer the reset's commands.
a_long_one() {
	local address recorder resetter reader

	address=$(pci_address "$disk")
	blklat record -o long.jsonl "$disk" &
	recorder=$!
	wait_until test -s long.jsonl
	setpci -s "$address" CAP_MSIX+2.w=4000:4000
	reset &
	resetter=$!
	wait_until has events '"resets":4'
	io-script "/dev/$disk" read=0 >/dev/null &
	reader=$!
	wait_until has events '"stuck_place":"reset"'
	pause 2
	expect_exit 1 blklat check "$disk"
	expect_match "$(tr -s '\n ' ' ' <<<"$OUT")" \
		'is not back yet.* effect .*stuck behind a controller reset for at least'
	setpci -s "$address" CAP_MSIX+2.w=0:4000
	wait $resetter $reader
	kill $recorder
	wait $recorder

	expect_json "$(check_json)" '.disks[0].trouble | [.resets, .stuck]' '[4,0]'
	expect_within '.captures[0]' "$(blklat report --json long.jsonl)" \
		'.disks[0].trouble | [.resets, .longest_reset_ns > 2e9]' '[1,true]' \
		"$RESETS | .text | test(\"that took at least\")" true
}

# With its memory space off, the controller reads as failed when a read times out.
after_a_timeout() {
	echo 1000 >"/sys/block/$disk/queue/io_timeout"
	setpci -s "$(pci_address "$disk")" COMMAND=0:2
	io-script "/dev/$disk" read=0
	wait_until grep -qx live "/sys/block/$disk/device/state"
	wait_until has events '"resets":6'
	expect_json "$(check_json)" .disks[0].trouble.resets \
		$(($(dmesg | grep -c "nvme ${disk%n1}: .* queues") - 2)) \
		.disks[0].ops.read.timeouts 1
}

# A reset is not over until the reads that it parked are, and is still only one.
a_slow_drain() {
	local resetter reader

	modprobe hold_queue "disk=/dev/$disk"
	io-script "/dev/$disk" read=0 >/dev/null &
	reader=$!
	wait_until has events '"resets":5'
	reset &
	resetter=$!
	wait_until grep -qx connecting "/sys/block/$disk/device/state"
	hold_next nvme read
	rmmod hold_queue
	pause 3
	release nvme
	wait $resetter $reader
	pause 1
	expect_json "$(check_json)" .disks[0].trouble.resets 5
}

run() {
	disk=$(disk_by_serial nvme)
	no_resets
	short_ones
	a_long_one
	a_slow_drain
	after_a_timeout
}
