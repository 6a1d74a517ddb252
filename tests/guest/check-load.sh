# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="check --load only reads, reports what it saw, and stops at Ctrl-C"
KERNELS=(6.12)
DEVICES=("nvme,blkdebug,drive.throttling.bps-read=10000000")
TIME_LIMIT=600

prepare() {
	head -c 8M /dev/urandom >nvme.img
	md5sum <nvme.img >checksum
}

none_left() {
	! pgrep -x -r R,S,D blklat >/dev/null
}

a_whole_run() {
	local sectors status=0

	sectors=$(disk_stat "$disk" read_sectors)
	# A busy host can add a stall, and so a warning.
	MAY_EXIT=1 blklat check --load --json "$disk" >report 2>progress || status=$?
	expect_between $status 0 1 status
	expect_eq "$(<progress)" "Reading $disk for 10 s"
	sectors=$(($(disk_stat "$disk" read_sectors) - sectors))

	expect_json "$(<report)" \
		.disks[0].ops.read.bytes $((sectors * 512)) \
		'.disks[0].load.sequential.bytes_per_s | . > 0 and . < 11e6' true \
		'.disks[0] | .load.sequential.bytes_per_s / .link.ceiling.data_bytes_per_s / .load.sequential.ceiling_share * 100 | round' 100 \
		'.disks[0].load.random | .bytes_per_s / .iops | round' 4096 \
		'.disks[0].load[("sequential", "random")].percentiles_ns["50"] > 0' "true true" \
		'.disks[0].load | [.link_errors_before, .link_errors_after]' '[0,0]' \
		'.disks[0].temperature | [.first_c, .last_c] | map(round)' '[50,50]' \
		'.disks[0].findings[] | select(.id == "drive-bound").severity' info
}

# Even while a read hangs, and so keeps the process that made it from ending.
interrupted() {
	local checker reads fd flags status=0

	echo 600000 >"/sys/block/$disk/queue/io_timeout"
	reads=$(disk_stat "$disk" reads)
	hold_next nvme read
	env --default-signal=INT blklat check --load "$disk" >report 2>&1 &
	checker=$!
	wait_until has_read "$disk" $((reads + 1))
	# So that it cannot finish while a busy host keeps us.
	kill -STOP $checker
	fd=$(pgrep -P $checker | xargs -I PID find /proc/PID/fd -lname "/dev/$disk")
	flags=$(awk '$1 == "flags:" { print $2 }' "${fd/\/fd\///fdinfo/}")
	expect_eq $((flags & 3)) 0 "access mode, O_RDONLY,"

	kill -INT $checker
	kill -CONT $checker
	wait $checker || status=$?
	expect_eq $status 130 status
	expect_eq "$(sed /^Reading/d report)" '' "what it printed"
	wait_until in_flight "$disk" 1
	release nvme
	wait_until none_left
}

run() {
	disk=$(disk_by_serial nvme)
	expect_exit 2 as_user blklat check --load "$disk"
	expect_match "$ERR" "Permission denied.*sudo"
	a_whole_run
	interrupted

	expect_eq "$(disk_stat "$disk" writes)" 0 writes
	expect_eq "$(disk_stat "$disk" discards)" 0 discards
	expect_eq "$(md5sum <"/dev/$disk")" "$(<"$SHARE/checksum")" checksum
}
