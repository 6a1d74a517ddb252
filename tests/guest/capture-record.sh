# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="record keeps old files, fills a disk, and outlives reloads and disks"
SHARES_BOOT=1
KERNELS=(6.12)
DEVICES=(nvme)

# read_direct DISK COUNT
read_direct() {
	dd if="/dev/$1" of=/dev/null bs=4k count="$2" iflag=direct status=none
}

has_lines() {
	(($(wc -l <"$1") >= $2))
}

# Until an interval that began after now has been written.
let_record() {
	wait_until test -s "$1"
	wait_until has_lines "$1" $(($(wc -l <"$1") + 2))
}

check_files() {
	echo precious >kept
	expect_exit 2 blklat record -o kept -c 1
	expect_match "$ERR" '^blklat: kept exists already.*--force'
	expect_exit 2 blklat record -o kept --force /dev/nonesuch
	expect_exit 2 blklat record -o kept --force -- no-such-program
	expect_eq "$(<kept)" precious
	seq 10000 >kept
	expect_exit 7 blklat record -o kept --force -- sh -c 'exit 7'
	expect_match "$(<kept)" '^\{"blklat_capture":1,.*\}$'
	expect_exit 0 blklat record -o /dev/null --force -i 10ms -c 1

	expect_exit 2 blklat record -o "/dev/$nvme" --force -c 1
	expect_match "$ERR" 'is a disk'
	expect_eq "$(disk_stat "$nvme" writes)" 0 "writes to the disk"
	expect_exit 2 blklat record -o unused -- no-such-program
	expect_exit 1 test -e unused
}

check_full_disk() {
	mkdir small
	mount -t tmpfs -o size=4k none small
	expect_exit 2 blklat record -o small/full.jsonl -i 10ms
	expect_match "$ERR" 'No space left on device.*It holds the first [0-9]+ intervals'
	expect_eq "$(tail -c 2 small/full.jsonl)" '}' "its end"
	expect_json "$(blklat report --json small/full.jsonl)" \
		'.captures[0] | [.intervals, .cut_off]' \
		"[$(($(wc -l <small/full.jsonl) - 1)),false]"
}

# Also through a pipe, where the command's output must stay out of the way.
check_as_user() {
	as_user blklat record -o - --no-sensors "$nvme" -- echo noise >user.jsonl 2>errors
	expect_eq "$(<errors)" noise
	expect_no_match "$(<user.jsonl)" 'temperature'
	expect_exit 0 blklat report -v user.jsonl
	expect_match "$OUT" 'Events were not recorded'
}

check_comings_and_goings() {
	local disk recorder

	disk=$(make_scsi_disk fake_rw=1 delay=0)
	MAY_EXIT=137 blklat record -o long.jsonl -i 0.1 "$nvme" "$disk" &
	recorder=$!
	let_record long.jsonl
	read_direct "$nvme" 30
	let_record long.jsonl

	# Or the recorder's next question would load it again.
	echo /bin/false >/proc/sys/kernel/modprobe
	unload_blklat
	let_record long.jsonl
	load_blklat
	blklat set "$nvme" --slow 1us >/dev/null
	read_direct "$nvme" 12
	let_record long.jsonl

	remove_scsi_disks
	let_record long.jsonl
	expect_eq "$(make_scsi_disk fake_rw=1 delay=0)" "$disk" "the returning disk"
	dd if=/dev/zero of="/dev/$disk" bs=4k count=5 oflag=direct status=none
	let_record long.jsonl

	# Nothing may depend on a tidy end.
	kill -KILL "$recorder"
	wait "$recorder" 2>/dev/null || true
	expect_within '.captures[0]' "$(blklat report --json long.jsonl)" \
		'.disks | map([.name, .restarts, .gone])' \
		"[[\"$nvme\",1,false],[\"$disk\",2,false]]" \
		'.disks[0].ops.read.count' 42 \
		'.disks[1].ops.write.count' 5 \
		'.disks[0].window_ns < .window_ns' true \
		'.disks[0].temperature.peak_c | round' 50 \
		'.events | map(select(.kind == "slow" and .op == "read").sector)' \
		"[$(seq -s , 0 8 88)]" \
		'.events | map(select(.kind == "disk").present)[-2:]' '[false,true]'
}

run() {
	nvme=$(disk_by_serial nvme)
	check_files
	check_full_disk
	check_as_user
	check_comings_and_goings
}
