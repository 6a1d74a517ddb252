# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="serve eight readers, one that stops, and those with no privileges"
SHARES_BOOT=1
# shellcheck source=tests/guest/lib/load.sh
. "$SRC/tests/guest/lib/load.sh"

is_stopped() {
	[[ $(<"/proc/$1/stat") == *") T "* ]]
}

# stall NAME [DISK_ID]
stall() {
	stall-dump "${@:2}" >"$1" &
	stalled+=($!)
	wait_until is_stopped $!
}

resume() {
	kill -CONT "${stalled[@]}"
	wait "${stalled[@]}"
	stalled=()
}

# Whether the disk now has more buckets in use than fit the first buffer of a
# dump. One go does with small pages. Large ones take 800, and JSON has some twice.
fill_histograms() {
	local buckets

	run_fio --name=fill "--filename=/dev/$1" --ioengine=libaio --size=1G \
		--iodepth=$((64 >> fills++ % 7)) --rw=randrw --number_ios=2000 \
		--bssplit=4k/25:16k/25:128k/25:512k/25
	(($(getconf PAGESIZE) > 4096)) || return 0
	buckets=$(blklat hist --json "$1" | tr -cd [ | wc -c)
	((buckets > 1200))
}

stopped_readers() {
	local stalled=() leaving fills=0

	leaving=$(make_null_disk)
	wait_until fill_histograms "$leaving"
	stall steady
	await_progress
	resume
	expect_eq "$(<steady)" whole "a dump that paused"

	stall all-disks
	stall one-disk "$(disk_id "$leaving")"
	expect_exit 1 rmmod blklat
	remove_null_disk "$leaving"
	expect_exit 0 blklat hist "$disk"
	resume
	expect_eq "$(<all-disks)" interrupted "a dump of all disks, as one left"
	expect_eq "$(<one-disk)" "No such device" "a dump of the disk that left"

	# The module must be free to go after this one too.
	stall killed
	kill -9 "${stalled[@]}"
	wait "${stalled[@]}" 2>/dev/null || true
}

# expect_read_only COMMAND...: it runs blklat with less than root's powers
expect_read_only() {
	expect_exit 0 "$@" blklat hist --json "$disk"
	expect_match "$OUT" "\"$disk\""
	expect_exit 2 "$@" blklat set "$disk" --off --slow 1ms
	expect_match "$ERR" 'root|sudo|CAP_SYS_ADMIN'
	expect_exit 2 "$@" blklat events
	expect_match "$ERR" 'root|sudo|CAP_SYS_ADMIN'
}

privileges() {
	expect_read_only as_user
	expect_read_only as_user unshare --map-root-user --net
	expect_read_only setpriv --bounding-set=-sys_admin
	expect_exit 1 as_user tee /sys/module/blklat/parameters/percpu_limit_kib
	expect_exit 0 unshare --net blklat hist --json "$disk"
	expect_json "$OUT" '.disks[0] | [.enabled, .slow_ns, .ops.read.count > 0]' \
		'[true,500000000,true]'
}

run() {
	disk=$(make_null_disk memory_backed=1 irqmode=2 completion_nsec=100000)
	window "$disk"
	LOAD_IOPS=$((LOAD_IOPS * 3)) start_fio "$disk"
	start_readers 8 "$CROWD_PAUSE_MS"
	stopped_readers
	privileges
	stop_load
	window "$disk"
	expect_as_stat "$disk"
}
