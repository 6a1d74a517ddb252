# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="count partial completions, requeues, errors and eMMC partitions"
SHARES_BOOT=last
MODULES=(mmc_block fake_emmc)
# shellcheck source=tests/guest/lib/window.sh
. "$SRC/tests/guest/lib/window.sh"

SCSI_DEBUG=/sys/bus/pseudo/drivers/scsi_debug

# inject OPTS EVERY_NTH
inject() {
	echo "$1" >"$SCSI_DEBUG/opts"
	echo "$2" >"$SCSI_DEBUG/every_nth"
	start_trace block_rq_complete block_rq_requeue
}

partial_completions() {
	inject 0x100 2
	direct read "$scsi" 64k 20
	window "$scsi"
	expect_between "$(traced 'rq_complete: .* RS? ')" 25 60 parts
	# Each is kept by its first size, though its last part is smaller.
	expect_grew "$scsi" read.{count,size2}=20 read.errors=0 \
		read.requeues="$(traced 'rq_requeue: .* RS? ')"
	expect_as_stat "$scsi"
}

busy_host() {
	inject 0x8000 3
	direct write "$scsi" 4k 20
	window "$scsi"
	expect_between "$(traced rq_requeue)" 5 99 requeues
	expect_grew "$scsi" write.count=20 write.errors=0 \
		write.requeues="$(traced 'rq_requeue: .* W')"
	expect_as_stat "$scsi"
}

# The read ends well up to sector 0x1234, and the rest of it fails.
medium_error() {
	inject 2 0
	expect_exit 1 direct read "$scsi" 64k 1 skip=36
	window "$scsi"
	expect_grew "$scsi" read.{count,errors}=1 read.bytes=65536
	expect_as_stat "$scsi"
}

lost_command() {
	echo 1 >"/sys/block/$scsi/device/timeout"
	inject 4 20
	direct read "$scsi" 4k 20
	inject 0 0
	window "$scsi"
	expect_grew "$scsi" read.count=20 read.errors=0 read.timeouts=1
	expect_between "${CLOSED[$scsi.read.max_ns]}" 0.99e9 1e12 "the longest"
	expect_as_stat "$scsi"
}

emmc_partitions() {
	local disk count=0 readers=()

	echo 0 >"/sys/block/${emmc}boot1/force_ro"
	for disk in "$emmc"{,boot0,boot1}; do
		count=$((count + 5))
		direct read "$disk" 4k "$count" &
		readers+=($!)
	done
	direct write "${emmc}boot1" 4k 7
	wait "${readers[@]}"
	blkdiscard -fs -l 512K "/dev/$emmc" 2>/dev/null
	window "$emmc"{,boot0,boot1}
	expect_grew "${emmc}boot0" read.count=10 write.count=0
	expect_grew "${emmc}boot1" read.count=15 write.count=7
	expect_grew "$emmc" other.count=1 other.bytes=524288
	expect_as_stat "${emmc}boot0"
	expect_as_stat "${emmc}boot1"
}

# mmc retries, then reads sector by sector: three parts fail, the last ends well.
# 7.x fails the request in one part.
emmc_bad_sectors() {
	echo 802 >/sys/module/fake_emmc/parameters/bad_from
	echo 3 >/sys/module/fake_emmc/parameters/bad_sectors
	start_trace block_rq_complete block_rq_requeue
	expect_exit 1 direct read "$emmc" 4k 1 skip=100
	window "$emmc"
	expect_between "$(traced 'rq_complete: .*\[-5\]')" 1 3 "failed parts"
	expect_grew "$emmc" read.{count,errors}=1 \
		read.requeues="$(traced rq_requeue)"
	expect_as_stat "$emmc"
}

run() {
	scsi=$(make_scsi_disk delay=0)
	emmc=$(disk_by_serial sd)
	wait_until can_open "${emmc}boot1"
	window "$scsi" "$emmc"{,boot0,boot1}
	partial_completions
	busy_host
	medium_error
	lost_command
	emmc_partitions
	emmc_bad_sectors
}
