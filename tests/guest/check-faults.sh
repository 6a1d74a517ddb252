# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="stage a stuck request, a timeout, throttled writes, heat, undervoltage and a lost disk"
DEVICES=("nvme,blkdebug,drive.throttling.iops-write=10")
KERNELS=(6.12)
SLOW=1
TIME_LIMIT=600
# shellcheck source=tests/guest/lib/staging.sh
. "$SRC/tests/guest/lib/staging.sh"

# A busy host adds stalls of its own, so each test picks out its finding.
finding() {
	echo ".disks[0].findings[] | select(.id == \"$1\")"
}

# check_json ARGUMENT...: whether or not it finds a fault
check_json() {
	MAY_EXIT=1 blklat check --json "$disk" "$@" || (($? == 1))
}

a_stuck_request() {
	start_staging stuck "$disk"
	hold_next nvme read
	io-script "/dev/$disk" read=4096 &
	wait_until grep -qE '"oldest_stuck_ns":[0-9]{10}' stuck.jsonl
	end_staging
	release nvme
	wait $!
}

# With its interrupts masked, the drive seems to answer nothing.
a_timeout() {
	echo 1000 >"/sys/block/$disk/queue/io_timeout"
	start_staging timeout --no-sensors "$disk"
	setpci -s "$(pci_address "$disk")" CAP_MSIX+2.w=4000:4000
	io-script "/dev/$disk" read=800
	end_staging
}

throttled_writes() {
	stage slow-writes "$disk" \
		"dd if=/dev/zero of=/dev/$disk bs=4k count=22 oflag=direct status=none"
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
	stage heat "$disk" "io-script /dev/$disk read=0"
	expect_json "$(check_json)" "$(finding temperature).severity" warning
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
	blklat record -o undervoltage.jsonl -i 60 "$disk" -- sh -c "$sag"
	submit undervoltage
	# And raises it late: here, a second after the run.
	sag="(sleep 1; echo 1 >$hwmon/in0_lcrit_alarm) >/dev/null 2>&1 &"
	expect_json "$(check_json -- sh -c "$sag")" "$(finding undervoltage).severity" error
	umount "${hwmon%/*}"
}

a_disk_that_returns() {
	local other

	other=$(make_scsi_disk)
	start_staging disk-returns "$other"
	expect_exit 1 blklat check "$other" -- sh -c \
		"rmmod scsi_debug; modprobe scsi_debug; until [ -b /dev/$other ]; do sleep 1; done"
	expect_match "$OUT" '\[disk-lost\]'
	end_staging
	remove_scsi_disks
}

run() {
	disk=$(disk_by_serial nvme)
	a_stuck_request
	# Again from zero, so that the held read is not among the means.
	unload_blklat
	load_blklat
	io-script "/dev/$disk" read=0,200
	throttled_writes
	undervoltage
	heat
	a_disk_that_returns
	a_timeout
}
