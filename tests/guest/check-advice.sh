# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="check advises on what it has seen, tells a cause once, and owns up to what it missed"
DEVICES=(nvme "nvme:held,blkdebug" sd uas)
KERNELS=(6.12)
SLOW=1
TIME_LIMIT=600
# shellcheck source=tests/guest/lib/staging.sh
. "$SRC/tests/guest/lib/staging.sh"

# checked STATUS ARGUMENT...: the text, on one line, in $TEXT
checked() {
	expect_exit "$1" blklat check "${@:2}"
	echo "$OUT"
	TEXT=$(tr -s '\n ' ' ' <<<"$OUT")
}

switched_off() {
	local disk

	# Sector 4660 is unreadable.
	disk=$(make_scsi_disk opts=2)
	blklat set "$disk" --off >/dev/null
	expect_exit 2 blklat check "$disk" -- echo ran
	expect_eq "$OUT" '' "what a command that would be run in vain says"
	expect_match "$ERR" "$disk is switched off.*set $disk --on"
	io-script "/dev/$disk" read=4660 || true
	checked 2 -v "$disk"
	expect_match "$TEXT" "^-- $disk: not checked: it is switched off"
	expect_no_match "$TEXT" 'no problem|passed'
	expect_match "$ERR" "$disk was not checked"
	remove_scsi_disks
}

# Its only request began before the counting did.
untimed() {
	local disk reader checker status=0

	disk=$(disk_by_serial held)
	blklat set "$disk" --off >/dev/null
	hold_next held read
	io-script "/dev/$disk" read=0 &
	reader=$!
	wait_until in_flight "$disk" 1
	blklat set "$disk" --on --slow 1h >/dev/null
	mkfifo gate
	MAY_EXIT=2 blklat check --json "$disk" -- cat gate >out 2>err &
	checker=$!
	{
		release held
		wait $reader
	} 3>gate
	wait $checker || status=$?
	expect_eq $status 2
	expect_match "$(<err)" "$disk was not checked: its requests were not timed"
	expect_json "$(<out)" '.disks[0] | [.ops.read.untimed, .not_checked, (.well | index("stalls"))]' \
		'[1,"its requests were not timed",null]'
}

slow_fsync() {
	local disk

	disk=$(make_scsi_disk delay=0 ndelay=10000000)
	blklat set "$disk" --slow 1h >/dev/null
	stage slow-flushes "$disk" "fio --name=sync --filename=/dev/$disk --rw=write \
		--bs=4k --size=200k --fsync=1 --output=/dev/null"
	expect_match "$(blklat "$disk")" '\[slow-flushes\]'
	remove_scsi_disks
}

a_card_stalls() {
	local disk

	disk=$(disk_by_serial sd)
	start_staging card-stall "$disk"
	dd if=/dev/zero of="/dev/$disk" bs=4k count=4 oflag=direct status=none
	pause 0.3
	qemu_monitor "block_set_io_throttle sd-drive 0 0 1024 0 0 0"
	dd if=/dev/zero of="/dev/$disk" bs=4k count=1 oflag=direct status=none
	qemu_monitor "block_set_io_throttle sd-drive 0 0 0 0 0 0"
	expect_json "$(blklat events --json "$disk")" \
		'.events | map(select(.kind == "slow"))[-1] | [.idle_ns > 1e8, .pattern]' '[true,"stall"]'
	end_staging
}

timeouts_with_aspm() {
	local disk address

	disk=$(disk_by_serial nvme)
	set_link "$disk" 3 1
	for address in "${PCIE[@]}"; do
		overlay_bits "$address" exp 0x10 3 2
	done
	forget_links
	echo 1000 >"/sys/block/$disk/queue/io_timeout"
	start_staging timeouts-with-aspm --no-sensors "$disk"
	for _ in 1 2; do
		setpci -s "${PCIE[1]}" COMMAND=0:2
		io-script "/dev/$disk" read=0
	done
	end_staging
	expect_exit 1 blklat check --json "$disk"
	expect_json "$OUT" '.disks[0].findings[] | select(.id == "stalls") | [.explained_by, .advice]' \
		'["timeouts",null]'
}

usb_in_recovery() {
	local disk writer

	disk=$(disk_by_serial uas)
	echo 1 >"/sys/block/$disk/device/timeout"
	qemu_monitor "block_set_io_throttle uas-drive 0 0 22000 0 0 0"
	start_staging usb-recovery "$disk"
	fio --name=writes --filename="/dev/$disk" --rw=randwrite --bs=64k --direct=1 \
		--ioengine=libaio --iodepth=6 --io_size=384k --output=/dev/null &
	writer=$!
	wait_until sh -c 'dmesg | grep -q uas_eh_abort'
	pause 3
	qemu_monitor "block_set_io_throttle uas-drive 0 0 0 0 0 0"
	wait $writer
	end_staging
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	switched_off
	untimed
	slow_fsync
	a_card_stalls
	timeouts_with_aspm
	usb_in_recovery
}
