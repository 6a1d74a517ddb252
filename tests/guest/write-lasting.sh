# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="--for shows a rate that falls, for writes and for reads"
KERNELS=(6.12)
SLOW=1
DEVICES=(nvme)
# shellcheck source=tests/guest/lib/file-systems.sh
. "$SRC/tests/guest/lib/file-systems.sh"

# limit_to BYTES_A_SECOND
limit_to() {
	qemu_monitor "block_set_io_throttle nvme-drive $1 0 0 0 0 0"
}

has_moved() {
	(($(disk_stat "$disk" "$1") > $2))
}

# falls NAME FIELD ARGUMENT...: after 120 MiB, to a quarter
falls() {
	limit_to 16000000
	{
		wait_until has_moved "$2" $(($(disk_stat "$disk" "$2") + 120 * 2048))
		limit_to 4000000
	} &
	MAY_EXIT=1 blklat check --for 20s -o "$SHARE/$1.jsonl" "${@:3}" >answer 2>progress || (($? == 1))
	wait $!
	expect_match "$(<progress)" '10 of [0-9]+ s, [0-9.]+ MB/s'
	on_host judge_staged "$1"
}

run() {
	disk=$(disk_by_serial nvme)
	make_file_system ext4 "$disk" data
	falls lasting-writes write_sectors --write data
	falls lasting-reads read_sectors --load "$disk"
}
