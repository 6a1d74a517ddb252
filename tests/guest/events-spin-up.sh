# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a hard disk's slow first request after idle is no fault, for root or a user"
ICOUNT=1
KERNELS=(6.12)

DEBUG=/sys/bus/pseudo/drivers/scsi_debug
FINDINGS='.disks[0].findings[] | select(.explained_by == null) | .severity + ":" + .id'

# slow_read MS: a read of 2 s, so long after a quick one
slow_read() {
	io-script "/dev/$disk" read=0 "pause=$1" \
		"$DEBUG/delay=$((2000 / tick_ms))" read=8 $DEBUG/ndelay=1000000 >/dev/null
}

# both_get STATUS FINDINGS
both_get() {
	expect_exit "$1" blklat check --json "$disk"
	expect_json "$OUT" "$FINDINGS" "$2"
	expect_exit "$1" as_user blklat check --json "$disk"
	expect_json "$OUT" "$FINDINGS" "$2"
}

run() {
	disk=$(make_scsi_disk ndelay=1000000)
	echo 1 >"/sys/block/$disk/queue/rotational"
	tick_ms=$(($(io-script "/dev/$disk" $DEBUG/delay=10 read=0 $DEBUG/ndelay=1000000) / 10000000))
	slow_read 6000
	both_get 0 info:slow-after-idle
	expect_json "$OUT" '.disks[0].trouble | [.stalls, .wakes, .last_long_awake_time]' '[1,1,null]'
	slow_read 1000
	both_get 1 'warning:stalls info:slow-after-idle'
	expect_json "$OUT" '.disks[0].trouble | [.stalls, .wakes]' '[2,1]'
}
