# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="instructions added to writes, flushes and other kinds of request"
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"

# measure WHAT DISK OPERATION COUNT [OPTION...]: set $added
measure() {
	local io=(timed-io -o "$3" "${@:5}") device=/dev/$2 warm_up=$(($4 / 20))
	local bare

	"${io[@]}" "$warm_up" "$device" >/dev/null
	bare=$("${io[@]}" "$4" "$device")
	load_blklat "${parameters[@]}"
	"${io[@]}" "$warm_up" "$device" >/dev/null
	pause 2
	added=$(($("${io[@]}" "$4" "$device") - bare))
	expect_json "$(blklat hist --json "$2")" \
		".disks[0].ops.$3.device.count" $((warm_up + $4))
	unload_blklat
	figure "$added" "added to $1"
}

# measure_common WHAT DISK...: one that must cost what the usual read does
measure_common() {
	measure "$@"
	expect_between "$added" 0 "$limit" "$1, against 115% of the usual read,"
}

# scheduled_disk SETTING...
scheduled_disk() {
	local disk

	disk=$(make_null_disk "$@")
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	echo "$disk"
}

common_paths() {
	local disk

	measure_common "a write" "$plain" write "$READS"
	disk=$(scheduled_disk irqmode=0)
	measure_common "a read under mq-deadline" "$disk" read 100000
	remove_null_disk "$disk"
	# As mmc_block sets its queue up: one, that may sleep, and a scheduler.
	disk=$(scheduled_disk submit_queues=1 hw_queue_depth=64 blocking=1 irqmode=1)
	measure_common "a read on a queue like an mmc's" "$disk" read 100000
	remove_null_disk "$disk"
}

rare_paths() {
	local disk

	disk=$(make_null_disk irqmode=0 memory_backed=1 cache_size=1)
	measure "a flush" "$disk" flush 50000
	remove_null_disk "$disk"

	parameters=(percpu_limit_kib=0)
	measure "a read, with shared rows" "$plain" read 50000
	parameters=()

	# Every second command moves half its data, so each read takes two.
	disk=$(make_scsi_disk delay=0)
	echo 0x100 >/sys/bus/pseudo/drivers/scsi_debug/opts
	echo 2 >/sys/bus/pseudo/drivers/scsi_debug/every_nth
	measure "a read that completes in two parts" "$disk" read 20000
}

# At 500 reads a second the monitor's work, which goes on with none, would show.
slow_disk() {
	local disk bare monitor

	disk=$(make_null_disk irqmode=2 completion_nsec=2000000)
	bare=$(idle_cost "/dev/$disk")
	load_blklat
	monitor=$(($(idle_cost "/dev/$disk") - bare))
	unload_blklat
	measure "a read that takes 2 ms, with the monitor" "$disk" read 20000 -i
	added=$((added - monitor / 500))
	figure "$added" "of those without it"
	expect_between "$added" 0 "$limit" "2 ms, against 115% of the usual read,"
	remove_null_disk "$disk"
}

run() {
	parameters=()
	plain=$(make_null_disk irqmode=0)
	measure "the usual read" "$plain" read "$READS"
	limit=$((added * 115 / 100))
	slow_disk
	common_paths
	rare_paths
}
