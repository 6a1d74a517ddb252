# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="log stalls, wakes, errors and disks, keep them through a flood, and name them"
SHARES_BOOT=1
ICOUNT=1
TIME_LIMIT=900

DEBUG=/sys/bus/pseudo/drivers/scsi_debug
FAST=$DEBUG/ndelay=20000
SLOW_ONES='[.events[] | select(.kind == "slow")]'
FINDINGS='.disks[0].findings[] | .severity + ":" + .id'
# The debug kernel's own work can hold up a read for several milliseconds.
SLACK_MS=1
[[ ${KERNEL-} != debug ]] || SLACK_MS=9

one_stall_among_many() {
	local tick_ms times json many=$((5000 / FEWER))

	# scsi_debug counts delays of a second or more in ticks.
	tick_ms=$(($(io-script "/dev/$disk" $DEBUG/delay=10 read=0) / 10000000))
	mapfile -t times < <(io-script "/dev/$disk" "$FAST" read=0,$many \
		"$DEBUG/delay=$((3000 / tick_ms))" read=77776 "$FAST" read=8,$many)
	expect_between "${times[1]}" 3e9 3.01e9 "the reader's own time"

	json=$(blklat events --json "$disk")
	expect_json "$json" \
		"$SLOW_ONES | length" 1 \
		"${SLOW_ONES}[0] | [.disk, .op, .sector, .bytes]" "[\"$disk\",\"read\",77776,4096]" \
		"${SLOW_ONES}[0].device_ns | . >= 3e9 and . <= ${times[1]}" true \
		"${SLOW_ONES}[0].queue_ns < ${SLACK_MS}e6" true \
		"${SLOW_ONES}[0].idle_ns < ${SLACK_MS}e7" true \
		"${SLOW_ONES}[0] | [.others_completed, .pattern]" '[false,"stall"]' \
		"${SLOW_ONES}[0].time | .[:19] + \"Z\" | fromdate | . >= $began and . <= $EPOCHSECONDS" true \
		'.events[] | select(.kind == "stuck") | .sector' 77776 \
		.events_dropped 0
	expect_match "$(blklat events "$disk" | tr -s '\n ' ' ')" \
		"$disk slow read of 4 KiB at sector 77776: 3.00 s in the device.*\(a stall\)"

	expect_exit 1 blklat check --json "$disk"
	expect_json "$OUT" "$FINDINGS" warning:stalls \
		'.disks[0].findings[0].text | test("3.00 s .* sector 77776")' true \
		'.disks[0].trouble.last_long_time != null' true
}

without_privileges() {
	expect_exit 1 as_user blklat check --json "$disk"
	expect_json "$OUT" "$FINDINGS" warning:stalls \
		'.disks[0].findings[0].text | test("sector")' false \
		'.disks[0].unchecked[] | select(.subject == "recurring stalls").why' \
		"the event log needs root"
	expect_exit 2 as_user blklat events
	expect_match "$OUT|$ERR" '^\|.*needs root.*sudo blklat events'
	expect_exit 2 as_user blklat set "$disk" --slow 1ms
	expect_match "$ERR" 'needs root.*sudo'
	expect_exit 0 as_user blklat set "$disk"
	expect_eq "$OUT" "$disk is switched on; a request is slow past 500 ms."
}

set_the_threshold() {
	expect_exit 0 blklat set "$disk" --slow 10ms
	expect_match "$OUT" "slow past 10 ms"

	# Just under the threshold is not slow, and just over it is.
	expect_exit 0 blklat check --json "$disk" -- io-script "/dev/$disk" \
		$DEBUG/ndelay=$((10000000 - SLACK_MS * 1000000)) read=0,3 \
		$DEBUG/ndelay=10500000 read=0,2
	expect_json "$OUT" '.disks[0] | [.ops.read.count, .trouble.slow]' '[5,2]' \
		"$FINDINGS" info:stalls
}

wakes_and_periods() {
	local slow=("$DEBUG/ndelay=30000000" read=16 "$FAST") steps=() round

	for round in 1 2 3; do
		steps+=(pause="${round}000" "${slow[@]}" "read=0,10")
	done
	expect_exit 0 blklat check --json "$disk" -- io-script "/dev/$disk" "${steps[@]}"
	expect_json "$OUT" "$FINDINGS" "info:slow-after-idle info:stalls" \
		'.disks[0].findings[1].explained_by' slow-after-idle
	expect_json "$(blklat events --json "$disk")" \
		"${SLOW_ONES}[-2:][] | [(.idle_ns / 1e7 | round), .pattern]" \
		'[200,"after_idle"] [300,"after_idle"]'

	# Some of these end just as the module is read.
	steps=()
	for round in 1 2 3 4 5; do
		steps+=(pause=470 read=0 "${slow[@]}")
	done
	expect_exit 0 blklat check --json "$disk" -- io-script "/dev/$disk" "${steps[@]}"
	expect_json "$OUT" "$FINDINGS" "info:periodic-stalls info:stalls" \
		'.disks[0].findings[1].explained_by' periodic-stalls \
		'.disks[0].findings[0].text | test("every 50[0-9] ms, for about 30.[0-9] ms: 5 times")' true
}

# Each read with which blkdiscard looks for a file system is a stall.
a_long_discard() {
	echo 300000000 >$DEBUG/ndelay
	expect_exit 0 blklat check --json "$disk" -- blkdiscard -f -l 4096 "/dev/$disk"
	expect_json "$OUT" '.disks[0] | [.ops.discard.count, .trouble.stalls - .ops.read.count]' \
		'[1,0]'
	wait_until eval "echo ${FAST#*=} >$DEBUG/ndelay"
}

an_error() {
	# This fails reads of sector 0x1234.
	echo 2 >$DEBUG/opts
	expect_exit 1 blklat check --json "$disk" -- \
		dd if="/dev/$disk" of=/dev/null skip=4660 count=1 iflag=direct
	echo 0 >$DEBUG/opts
	expect_match "$ERR" "dd ended with status 1"
	expect_json "$OUT" "$FINDINGS" error:io-errors \
		'.disks[0].findings[0].text | test("critical medium error in a read .* sector 4660")' true
	expect_match "$(dmesg)" "critical medium error, dev $disk, sector 4660"
}

has_seen() {
	[[ $(<followed) == *"$1"* ]]
}

a_flood() {
	local follower reads marker stalls

	: >followed
	blklat events --follow --json >>followed &
	follower=$!
	wait_until has_seen 77776
	marker=$(make_null_disk)
	wait_until has_seen "$marker"

	kill -STOP $follower
	blklat set "$disk" --slow 100us
	reads=$(disk_stat "$disk" reads)
	stalls=$(json_value stalls blklat hist --json "$disk")
	io-script "/dev/$disk" $DEBUG/ndelay=1000000 read=24,3000
	reads=$(($(disk_stat "$disk" reads) - reads))
	remove_null_disk "$marker"
	kill -CONT $follower
	wait_until has_seen '"present":false'
	kill $follower
	wait $follower

	expect_within '[inputs]' "$(<followed)" \
		'.[].events[] | select(.kind == "disk") | [.disk, .present]' \
		"[\"$marker\",true] [\"$marker\",false]" \
		'map(.events_dropped) | add > 1000' true \
		"map(.events_dropped + ($SLOW_ONES | length)) | add" "$reads"
	expect_json "$(blklat events --json)" \
		"$SLOW_ONES | length | . >= 1024 and . <= 1040" true \
		"${SLOW_ONES}[0].sector" 77776 \
		'.events[] | select(.kind == "error") | [.status, .sector]' '["critical medium",4660]' \
		'[.events[] | select(.kind == "disk")] | length' 3 \
		".disks[0].trouble.stalls - $stalls" "$reads" \
		".disks[0].trouble.slow - ($SLOW_ONES | length) - .events_dropped" 0
	expect_match "$(blklat events | tail -n 2)" '^Dropped: [0-9]+ events'
	expect_exit 2 blklat events "$marker"
	expect_match "$ERR" "gone away"
}

run() {
	began=$EPOCHSECONDS
	expect_match "$(blklat events)" '^No events'
	disk=$(make_scsi_disk ndelay=20000 lbpu=1)
	one_stall_among_many
	without_privileges
	set_the_threshold
	wakes_and_periods
	a_long_discard
	an_error
	a_flood
}
