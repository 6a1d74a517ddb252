# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name a stuck request, a timeout, throttled writes, heat and undervoltage"
DEVICES=("nvme,blkdebug,drive.throttling.iops-write=10")
TIME_LIMIT=600

# A busy host adds stalls of its own, so each test picks out its finding.
finding() {
	echo ".disks[0].findings[] | select(.id == \"$1\")"
}

# check_json ARGUMENT...: whether or not it finds a fault
check_json() {
	MAY_EXIT=1 blklat check --json "$disk" "$@" || (($? == 1))
}

a_stuck_request() {
	local reader

	expect_match "$(blklat set "$disk")" "slow past 50 ms"
	hold_next nvme read
	io-script "/dev/$disk" read=4096 &
	reader=$!
	wait_until in_flight "$disk" 1
	pause 1.1

	expect_json "$(blklat events --json "$disk")" \
		'.events[] | select(.kind == "stuck") | [.op, .sector, .device_ns > 5e7]' \
		'["read",4096,true]' \
		'.disks[0].trouble | [.stuck, .oldest_stuck_ns > 1e9]' '[1,true]'
	expect_match "$(blklat events)" "$disk has 1 request stuck now"
	expect_match "$(as_user blklat)" "error +$disk: 1 request has been stuck"
	expect_exit 0 blklat hist "$disk"
	expect_exit 0 blklat link "$disk"
	expect_exit 1 blklat check "$disk"
	expect_match "$OUT" '\[stuck\]'
	expect_eq "$(disk_stat "$disk" in_flight)" 1 "requests still in flight"

	release nvme
	wait $reader
	expect_no_match "$(blklat "$disk")" stuck
}

one_slow_among_others() {
	local reader others

	hold_next nvme read
	io-script "/dev/$disk" read=8192 &
	reader=$!
	wait_until in_flight "$disk" 1
	io-script "/dev/$disk" read=0,100000000 &
	others=$!
	wait_until has_read "$disk" $(($(disk_stat "$disk" reads) + 1500))
	pause 1
	release nvme
	wait $reader
	kill $others
	expect_json "$(blklat events --json "$disk")" \
		'.events[] | select(.kind == "slow" and .sector == 8192) | [.others_completed, .pattern]' \
		'[true,"alone"]'
}

throttled_writes() {
	local write=(dd if=/dev/zero "of=/dev/$disk" bs=4k count=22 oflag=direct status=none)

	expect_json "$(check_json -- "${write[@]}")" \
		'.disks[0].ops | [.read.count, .write.count]' '[0,22]' \
		"$(finding slow-writes).text | test(\"of the link's ceiling\")" true
	expect_json "$(check_json)" \
		"$(finding slow-writes).text | test(\"times as slow as reads\")" true
}

heat() {
	local sensors=("/sys/block/$disk/device"/hwmon*) now

	now=$(<"${sensors[0]}/temp1_input")
	expect_json "$(check_json)" "$(finding temperature)" '' \
		'.disks[0].temperature.last_c * 1000 | round' "$now"
	# This sets the drive's own threshold.
	echo $((now - 1000)) >"${sensors[0]}/temp1_max"
	expect_json "$(check_json)" "$(finding temperature) | [.severity, .text]" \
		'["warning","The drive reached 50 C, at or above its warning limit of 49 C."]'
}

# The files of the raspberrypi-hwmon driver, which needs a Pi's firmware.
undervoltage() {
	local hwmon=/sys/class/hwmon/hwmon7 sag

	mount -t tmpfs none "${hwmon%/*}"
	mkdir $hwmon
	echo rpi_volt >$hwmon/name
	echo 0 >$hwmon/in0_lcrit_alarm
	expect_json "$(check_json)" '.disks[0].well | index("supply voltage") != null' true
	# A Pi holds the alarm for two seconds, and here it ends before CMD does.
	sag="echo 1 >$hwmon/in0_lcrit_alarm; sleep 2; echo 0 >$hwmon/in0_lcrit_alarm"
	expect_json "$(check_json -- sh -c "$sag")" "$(finding undervoltage).severity" error
	blklat record -o sag.jsonl -i 60 "$disk" -- sh -c "$sag"
	expect_json "$(blklat report --json sag.jsonl | jq '.captures[0]')" \
		"$(finding undervoltage).severity" error
	# And raises it late: here, a second after the run.
	sag="(sleep 1; echo 1 >$hwmon/in0_lcrit_alarm) >/dev/null 2>&1 &"
	expect_json "$(check_json -- sh -c "$sag")" "$(finding undervoltage).severity" error
	umount "${hwmon%/*}"
}

# With its interrupts masked, the drive seems to answer nothing.
a_timeout() {
	local address

	address=$(pci_address "$disk")
	echo 1000 >"/sys/block/$disk/queue/io_timeout"
	setpci -s "$address" CAP_MSIX+2.w=4000:4000
	io-script "/dev/$disk" read=800
	expect_match "$(dmesg | grep nvme)" "timeout, completion polled"
	expect_exit 1 blklat check --json "$disk"
	expect_json "$OUT" "$(finding timeouts).severity" error \
		"$(finding io-errors)" '' \
		'.disks[0].unchecked[] | select(.subject == "temperature").why' \
		"the drive did not answer in 2 s"
	expect_json "$(blklat events --json "$disk")" \
		'.events[] | select(.kind == "timeout") | [.sector, .device_ns >= 9e8]' '[800,true]'
	setpci -s "$address" CAP_MSIX+2.w=0:4000
}

a_disk_that_returns() {
	local other

	other=$(make_scsi_disk)
	expect_exit 1 blklat check "$other" -- sh -c \
		"rmmod scsi_debug; modprobe scsi_debug; until [ -b /dev/$other ]; do sleep 1; done"
	expect_match "$OUT" '\[disk-lost\]'
	remove_scsi_disks
}

run() {
	disk=$(disk_by_serial nvme)
	a_stuck_request
	one_slow_among_others
	# Again from zero, so that the held reads are not among the means.
	unload_blklat
	load_blklat
	io-script "/dev/$disk" read=0,200
	throttled_writes
	heat
	undervoltage
	a_disk_that_returns
	a_timeout
}
