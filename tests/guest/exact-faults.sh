# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="count partial completions, requeues, retries, errors and eMMC partitions"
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
	expect_grew "$scsi" read.{count,size2}=20 read.{errors,retries}=0 \
		read.requeues="$(traced 'rq_requeue: .* RS? ')"
	expect_as_stat "$scsi"
}

busy_host() {
	inject 0x8000 3
	direct write "$scsi" 4k 20
	window "$scsi"
	expect_between "$(traced rq_requeue)" 5 99 requeues
	expect_grew "$scsi" write.count=20 write.{errors,retries}=0 \
		write.requeues="$(traced 'rq_requeue: .* W')"
	expect_as_stat "$scsi"
}

# Every tenth command is aborted on the bus, and the second try succeeds.
transport_errors() {
	echo 1000 >"$SCSI_DEBUG/ndelay"
	inject 0x10 10
	direct read "$scsi" 4k 50
	inject 0 0
	window "$scsi"
	expect_grew "$scsi" read.count=50 read.errors=0 read.{requeues,retries}=5
	expect_as_stat "$scsi"
	expect_json "$(blklat events --json "$scsi")" '.events[] | select(.kind == "retry").op' \
		'read read read read read'
}

# As a USB disk that has spun down, which the kernel starts and asks again.
stopped_disk() {
	echo 1 >"$(echo "/sys/block/$scsi/device/scsi_disk/"*)/allow_restart"
	sg_start --stop "/dev/$scsi"
	direct read "$scsi" 4k 1
	window "$scsi"
	expect_grew "$scsi" read.{count,requeues}=1 read.{errors,retries,timeouts}=0
}

# The read ends well up to sector 0x1234, and the rest of it fails.
medium_error() {
	inject 2 0
	expect_exit 1 direct read "$scsi" 64k 1 skip=36
	window "$scsi"
	expect_grew "$scsi" read.{count,errors}=1 read.retries=0 read.bytes=65536
	expect_as_stat "$scsi"
}

lost_command() {
	echo 1 >"/sys/block/$scsi/device/timeout"
	inject 4 20
	direct read "$scsi" 4k 20
	inject 0 0
	window "$scsi"
	expect_grew "$scsi" read.count=20 read.errors=0 read.{timeouts,retries}=1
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
	expect_grew "${emmc}boot0" read.count=10 write.count=0 read.retries=0
	expect_grew "${emmc}boot1" read.count=15 write.count=7 {read,write}.retries=0
	expect_grew "$emmc" other.count=1 other.bytes=524288
	expect_as_stat "${emmc}boot0"
	expect_as_stat "${emmc}boot1"
}

# The queue takes requests from one CPU at a time, and gives the other's back.
has_given_back() {
	run_fio --name=rivals --filename="/dev/$emmc" --rw=randrw --number_ios=300 --numjobs=4
	(($(traced rq_requeue)))
}

emmc_busy() {
	echo none >"/sys/block/$emmc/queue/scheduler"
	start_trace block_rq_requeue
	wait_until has_given_back
	window "$emmc"
	expect_between $((CLOSED[$emmc.read.requeues] + CLOSED[$emmc.write.requeues])) 1 1e9 requeues
	expect_grew "$emmc" {read,write}.{errors,retries}=0
}

# expect_one_retry OP SECTORS: the first of many transfers fails after so many
expect_one_retry() {
	echo "$2" >/sys/module/fake_emmc/parameters/glitch_after
	echo 1 >/sys/module/fake_emmc/parameters/glitches
	start_trace block_rq_requeue
	direct "$1" "$emmc" 4k 12
	window "$emmc"
	expect_grew "$emmc" "$1.count=12" "$1.errors=0" "$1.retries=1" \
		"$1.requeues=$(traced rq_requeue)"
}

# After a failure, a write may go on a sector at a time. On some kernels so does
# each later request that gets its tag, which with four tags is soon.
emmc_glitches() {
	echo 4 >"/sys/block/$emmc/queue/nr_requests"
	expect_one_retry read 0
	expect_one_retry write 3
	expect_one_retry write 0
	direct write "$emmc" 4k 12
	direct read "$emmc" 4k 12
	window "$emmc"
	expect_grew "$emmc" {read,write}.{errors,retries}=0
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
	expect_grew "$emmc" read.{count,errors}=1 read.retries=0 \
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
	transport_errors
	stopped_disk
	medium_error
	lost_command
	emmc_partitions
	emmc_busy
	emmc_glitches
	emmc_bad_sectors
}
