# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="25 s of 30 ms reads among minutes of 1 ms ones are found in the history"
SHARES_BOOT=1
SLOW=1
ICOUNT=1 KERNELS=(6.12) TIME_LIMIT=900

DELAY=/sys/bus/pseudo/drivers/scsi_debug/ndelay

# read_for MS MS_EACH
read_for() {
	wait_until eval "echo ${2}000000 >$DELAY"
	dd if="/dev/$disk" of=/dev/null bs=512 count=$(($1 / $2)) iflag=direct status=none
}

# A minute of 1 ms reads, in bursts, which cost an emulator less.
usual_minute() {
	for _ in {1..12}; do
		read_for 200 1
		pause 4.8
	done
}

run() {
	expect_exit 2 blklat report --since 1h
	expect_match "$ERR" 'no history.*enable --now'
	disk=$(make_scsi_disk ndelay=1000000 fake_rw=1)
	pause 2
	blklat record --history &
	wait_until grep -qs window_ns -r /run/blklat
	usual_minute
	from=$EPOCHSECONDS
	read_for 25000 30
	to=$EPOCHSECONDS
	usual_minute
	kill $!
	wait $!

	expect_exit 0 blklat report --json --since 12h
	expect_json "$OUT" '.captures[0].events | length' 0 \
		'.captures[0].disks[0] | [.ops.read.count, (.slowdowns | length)]' '[5633,1]'
	read -r ended length < <(jq -r '.captures[0].disks[0].slowdowns[0] |
		"\(.time[:19] + "Z" | fromdate) \((.to_ns - .from_ns) / 1e9 | round)"' <<<"$OUT")
	expect_between $((ended - to)) -10 10 "its end, from the true one"
	expect_between "$length" 20 40 "its length"
	expect_exit 0 blklat report --since 12h
	expect_match "$OUT" "$(date -d "@$((ended))" +%H:%M):.*read"
	expect_match "$OUT" "between [0-9:]{8} and"

	expect_exit 0 blklat report --json --since "$(date -d "@$((from + 11))" '+%F %T')" \
		--until "$(date -d "@$((to - 10))" +%T)"
	expect_between "$(jq '.captures[0].disks[0].ops.read.device.mean_ns' <<<"$OUT")" \
		29500000 31000000 "the mean read by its time"
}
