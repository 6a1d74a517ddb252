# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name writeback throttling, the dirty limit and io.max on a dm device, and no healthy load"
ICOUNT=1
SLOW=1
MODULES=(dm_mod)
# What holds a task is told by the names of the kernel's functions.
KERNELS=(6.12 6.1 7.x)
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

# It adds nothing to what the others show of a kernel.
stage_once() {
	! tests_cli || stage "$@"
}

# buffered DISK MIB
buffered() {
	echo "dd if=/dev/zero of=/dev/$1 bs=1M count=$2 conv=fsync status=none"
}

# beside_reader DISK COMMAND
beside_reader() {
	echo "dd if=/dev/$1 of=/dev/null bs=4k iflag=direct status=none & $2; kill \$!; wait"
}

writeback() {
	local disk target

	disk=$(timed_disk 3 max_sectors=64)
	target=/sys/block/$disk/queue/wbt_lat_usec
	echo 1000 >"$target"
	stage wbt "$disk" "$(beside_reader "$disk" "$(buffered "$disk" 80)")"
	stage_once wbt-brief-reader "$disk" \
		"dd if=/dev/$disk of=/dev/null bs=4k count=1500 iflag=direct status=none & $(buffered "$disk" 300); wait \$!"
	stage_once wbt-writer-alone "$disk" "$(buffered "$disk" 400)"
	echo 12000 >"$target"
	stage_once wbt-target-met "$disk" \
		"$(beside_reader "$disk" "$(buffered "$disk" 300)")"
}

# Each write ends while blklat has the one CPU, and wakes a writer that cannot take it.
woken_writer() {
	local disk

	disk=$(timed_disk 1 max_sectors=32)
	echo 500 >"/sys/block/$disk/queue/wbt_lat_usec"
	stage wbt-woken-writer "$disk" "$(beside_reader "$disk" "chrt --idle 0 $(buffered "$disk" 90)")"
}

dirty_limit() {
	local disk

	# So slow that the writer spends its time waiting, and not copying.
	disk=$(timed_disk 80 max_sectors=64)
	echo 8000000 >/proc/sys/vm/dirty_bytes
	stage dirty-limit "$disk" "$(buffered "$disk" 150)"
	stage_once below-dirty-limit "$disk" \
		"for i in 1 2 3 4 5 6; do $(buffered "$disk" 2); sleep 0.7; done"
	echo 20 >/proc/sys/vm/dirty_ratio
	stage_once usual-dirty-limit "$disk" "$(buffered "$disk" 400)"
}

stacked_limit() {
	local disk writes

	disk=$(timed_disk 1)
	dmsetup create --noudevsync upper --table "0 200000 linear /dev/$disk 0"
	writes="dd if=/dev/zero of=/dev/dm-0 bs=4k oflag=direct status=none"
	make_cgroup batch dm-0 wiops=40
	stage stacked-io-max "$disk" "$(inside batch) $writes count=200"
	make_cgroup batch dm-0 wiops=1300
	stage_once below-stacked-io-max "$disk" "$(inside batch) $writes count=4000"
	! tests_cli || expect_calm_load "$disk"
}

# A cgroup's writeback is held too, and its writer then waits at the dirty limit.
buffered_limit() {
	local disk

	disk=$(timed_disk 1)
	make_cgroup copy "$disk" wbps=5000000
	echo 8000000 >/proc/sys/vm/dirty_bytes
	stage buffered-io-max "$disk" "$(inside copy) $(buffered "$disk" 20)"
}

run() {
	writeback
	woken_writer
	dirty_limit
	stacked_limit
	buffered_limit
}
