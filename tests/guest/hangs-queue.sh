# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="find requests that hang outside the driver, and pass a queue that moves"
SHARES_BOOT=1
KERNELS=('*')
ICOUNT=1

DEBUG=/sys/bus/pseudo/drivers/scsi_debug
STUCK='[.events[] | select(.kind == "stuck")]'

start_reader() {
	io-script "/dev/$disk" "read=$1" >/dev/null &
	wait_until test "/proc/$!/fd/3" -ef "/dev/$disk"
}

afresh() {
	unload_blklat
	load_blklat
}

# expect_stuck COUNT PLACE WORDS: since $began, and logged once
expect_stuck() {
	expect_json "$(blklat events --json "$disk")" \
		".disks[0].trouble | [.stuck, .oldest_stuck_ns > 2e9, .oldest_stuck_ns / 1e9 < $EPOCHREALTIME - $began]" \
		"[$1,true,true]" \
		.disks[0].trouble.stuck_place "$2" \
		"$STUCK | map(.place) | unique[]" "$2" "$STUCK | length <= $1" true
	tests_cli || return 0
	expect_exit 1 blklat check "$disk"
	expect_match "$(tr -s '\n ' ' ' <<<"$OUT")" "FAIL .*\[stuck\].* $3 for at least [0-9.]+ s\."
	expect_match "$(as_user blklat)" "FAIL +$disk: .* $1 requests? .* stuck"
	expect_match "$(blklat metrics "$disk")" "blklat_stuck_requests\{device=\"$disk\"\} $1"
}

expect_none_stuck() {
	expect_json "$(blklat events --json "$disk")" .disks[0].trouble.stuck 0 "$@"
}

# The host is busy for every command.
given_back() {
	echo 0x8000 >$DEBUG/opts
	echo 1 >$DEBUG/every_nth
	began=$EPOCHREALTIME
	start_reader 800
	pause 3
	expect_stuck 1 requeued "\(given back by the driver\)"
	expect_json "$(blklat events --json "$disk")" "${STUCK}[].sector" 800

	# One that hung before the module came is as old as the kernel says.
	afresh
	expect_match "$(blklat events "$disk")" '1 request stuck now'
	expect_stuck 1 requeued "\(given back by the driver\)"
	echo 0 >$DEBUG/every_nth
	echo 0 >$DEBUG/opts
	wait
	expect_none_stuck
}

# held PLACE WORDS [PARAMETER]
held() {
	afresh
	modprobe hold_queue "disk=/dev/$disk" "${@:3}"
	pause 2
	expect_none_stuck "$STUCK | length" 0
	began=$EPOCHREALTIME
	start_reader 800
	start_reader 8000
	pause 3
	expect_stuck 2 "$1" "$2"
	rmmod hold_queue
	wait
	expect_none_stuck
}

# The task that changes the scheduler waits too, but is no request.
a_freeze_that_cannot_drain() {
	afresh
	echo 0x8000 >$DEBUG/opts
	echo 1 >$DEBUG/every_nth
	began=$EPOCHREALTIME
	start_reader 800
	pause 1
	echo none >"/sys/block/$disk/queue/scheduler" &
	pause 1
	start_reader 8000
	pause 3
	expect_json "$(blklat events --json "$disk")" \
		'.disks[0].trouble | [.stuck, .stuck_place]' '[2,"requeued"]' \
		"$STUCK | map(.place) | unique[]" "frozen requeued"
	expect_exit 1 blklat check "$disk"
	echo 0 >$DEBUG/every_nth
	echo 0 >$DEBUG/opts
	wait
	expect_none_stuck
}

# scsi_debug counts delays of a second or more in ticks.
a_long_discard() {
	local tick_ms

	tick_ms=$(($(io-script "/dev/$disk" $DEBUG/delay=10 read=0) / 10000000))
	echo $((3000 / tick_ms)) >$DEBUG/delay
	afresh
	expect_exit 0 blklat check "$disk" -- io-script "/dev/$disk" discard=0
	expect_exit 0 blklat check "$disk"
	expect_json "$(blklat hist --json "$disk")" '.disks[0].ops.discard.device.max_ns > 2.9e9' true
	expect_none_stuck "$STUCK | length" 0
}

# It is older than the latest search that found the other, and is news all the same.
one_behind_a_stuck_one() {
	local first

	echo 1 >"/sys/block/$disk/device/queue_depth"
	# 21 s, so that the first outlasts modprobe on any kernel.
	echo $(($(<$DEBUG/delay) * 7)) >$DEBUG/delay
	afresh
	start_reader 800
	first=$!
	start_reader 8000
	pause 2
	modprobe hold_queue "disk=/dev/$disk"
	wait "$first"
	pause 2
	expect_json "$(blklat events --json "$disk")" "$STUCK | map(.place) | sort[]" "blocked driver"
	echo 1 >$DEBUG/delay
	rmmod hold_queue
	wait
}

# Each read takes 12 s, as at the back of a long queue, and four end each second.
a_deep_queue() {
	local turn depth=48

	# On 32 bits null_blk's delay ends at 4 s.
	[[ $GUEST_ARCH != armhf ]] || depth=16
	disk=$(make_null_disk irqmode=2 completion_nsec=$((depth * 250000000)) hw_queue_depth=64)
	echo 60000 >"/sys/block/$disk/queue/io_timeout"
	for ((turn = 0; turn < depth; turn++)); do
		io-script "/dev/$disk" pause=$((turn * 250)) read=$((turn * 800)),100 &
	done
	wait_until has_read "$disk" 16
	expect_exit 0 blklat check "$disk" -- sleep 4
	expect_none_stuck
	afresh
	pause 1
	expect_none_stuck
	expect_between "$(disk_stat "$disk" in_flight)" $((depth - 1)) $depth "reads in flight"
	# shellcheck disable=SC2046 # a word for each reader
	kill $(jobs -p)
	wait
}

run() {
	disk=$(make_scsi_disk ndelay=20000 lbpu=1)
	given_back
	held blocked "on a blocked queue"
	held frozen "before a frozen queue" shut=1
	held frozen "before a frozen queue" freeze=1
	a_freeze_that_cannot_drain
	a_long_discard
	one_behind_a_stuck_one
	echo none >"/sys/block/$disk/queue/scheduler"
	echo 0 >"/sys/block/$disk/queue/iostats"
	held blocked "on a blocked queue"
	a_deep_queue
}
