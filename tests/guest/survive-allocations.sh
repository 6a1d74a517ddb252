# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="give a clean error or less detail when allocations fail"
DEVICES=(nvme)
KERNELS=(debug)
BLKLAT=installed
SLOW=1
# shellcheck source=tests/guest/lib/load.sh
. "$SRC/tests/guest/lib/load.sh"

# inject SETTING=VALUE...: for the slab and page allocators
inject() {
	local allocator setting

	for allocator in failslab fail_page_alloc; do
		for setting; do
			echo "${setting#*=}" >"/sys/kernel/debug/$allocator/${setting%=*}"
		done
	done
}

# Fail only below a module's code, and in insmod that module is blklat.
# fail-nth counts nothing else, so each allocation in turn is the one to fail.
each_at_load() {
	local nth left refused=0

	inject require-start=0xffffffffa0000000 require-end=0xffffffffff000000
	for ((nth = 1; ; nth++)); do
		fail_nth "$nth" || refused=$((refused + 1))
		unload_blklat
		[[ $left == 0 ]] || break
	done
	expect_between "$nth" 30 999 "allocations at load"
	expect_between "$refused" 1 "$nth" "loads refused"
	expect_match "$(dmesg)" "$nvme: not tracked: error -12"
	expect_match "$(dmesg)" "$nvme: left switched off: out of memory"
}

fail_nth() {
	local status=0

	left=$(load-failing "$1" blklat.ko) || status=$?
	return "$status"
}

aim_at_blklat() {
	local start size

	start=$(</sys/module/blklat/sections/.text)
	size=$(size -A blklat.ko | awk '$1 == ".text" { print $2 }')
	inject "require-start=$start" "require-end=$(printf %#x $((start + size)))"
}

# With no memory for slots or rows of its own, it still counts.
always() {
	local disk

	disk=$(make_null_disk hw_queue_depth=4)
	window "$disk"
	inject probability=100
	expect_exit 2 blklat hist "$disk"
	expect_match "$ERR" 'memory'
	expect_exit 2 blklat events
	direct read "$disk" 4k 10
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	echo 256 >"/sys/block/$disk/queue/nr_requests"
	run_fio --name=deep "--filename=/dev/$disk" --ioengine=libaio --iodepth=64 \
		--iodepth_batch=64 --rw=randread --number_ios=256
	inject probability=0
	window "$disk"
	expect_grew "$disk" read.count="$(grew "$disk.reads")"
	expect_between "$(grew "$disk.read.untimed")" 1 256 "beyond the slots"
}

at_random() {
	local turn disk

	inject probability=10
	for ((turn = 0; turn < 8; turn++)); do
		disk=$(make_null_disk)
		direct read "$disk" 4k 2
		MAY_EXIT=2 blklat set "$disk" --on || (($? == 2))
		MAY_EXIT=2 blklat events || (($? == 2))
		remove_null_disk "$disk"
	done &>/dev/null
	inject probability=0
}

run() {
	nvme=$(disk_by_serial nvme)
	cp "$(modinfo -n blklat)" .
	inject verbose=0 ignore-gfp-wait=N times=-1 stacktrace-depth=32
	echo 0 >/sys/kernel/debug/fail_page_alloc/min-order
	start_fio "$nvme"
	each_at_load

	load_blklat
	aim_at_blklat
	start_readers 2 "$READER_PAUSE_MS"
	always
	at_random
	stop_load
	expect_counting "$nvme"
}
