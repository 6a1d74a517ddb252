# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="count at depth, polled, under every scheduler, and with shared rows"
SHARES_BOOT=1
MODULES=(kyber-iosched bfq)
# shellcheck source=tests/guest/lib/window.sh
. "$SRC/tests/guest/lib/window.sh"

SCHEDULERS=(none mq-deadline kyber bfq)
QUEUED=(irqmode=2 completion_nsec=200000 submit_queues=2 hw_queue_depth=16)

# Two jobs to a disk, deeper than its tags, so that both CPUs complete requests.
deep_fio() {
	run_fio --rw=randrw --bsrange=512-64k --size=64M --number_ios=150 \
		--iodepth=32 --numjobs=2 --cpus_allowed=0-1 \
		--cpus_allowed_policy=split --ioengine=libaio "$@"
}

engines_and_schedulers() {
	local disks=() jobs=() scheduler disk polled quiet

	for scheduler in "${SCHEDULERS[@]}"; do
		disk=$(make_null_disk "${QUEUED[@]}")
		echo "$scheduler" >"/sys/block/$disk/queue/scheduler"
		disks+=("$disk")
		jobs+=(--name=aio "--filename=/dev/$disk")
		jobs+=(--name=uring "--filename=/dev/$disk" --ioengine=io_uring)
	done
	polled=$(make_null_disk poll_queues=1)
	quiet=$(make_null_disk "${QUEUED[@]}")
	echo 0 >"/sys/block/$quiet/queue/iostats"
	window "${disks[@]}" "$polled" "$quiet"

	deep_fio "${jobs[@]}" --name=polled "--filename=/dev/$polled" \
		--ioengine=io_uring --hipri
	direct read "$quiet" 8k 30
	window "${disks[@]}" "$polled" "$quiet"
	for disk in "${disks[@]}" "$polled"; do
		expect_as_stat "$disk"
	done
	expect_eq "$(<"/sys/block/$polled/queue/io_poll")" 1 polling
	# Without iostats the kernel counts nothing, and keeps no creation time.
	expect_grew "$quiet" reads=0 read.{count,timed}=30 read.bytes=245760 \
		read.{queued,totalled}=0
}

scheduler_switch() {
	local disk turn=0 fio

	disk=$(make_null_disk "${QUEUED[@]}")
	window "$disk"
	deep_fio --name=switch "--filename=/dev/$disk" --number_ios=$((1500 / FEWER)) &
	fio=$!
	wait_until has_read "$disk" "${CLOSED[$disk.reads]}"
	while is_running "$fio"; do
		echo "${SCHEDULERS[++turn % 4]}" >"/sys/block/$disk/queue/scheduler"
		pause 0.02
	done
	wait "$fio"
	window "$disk"
	expect_between "$turn" 1 100000 "switches under load"
	expect_as_stat "$disk"
}

rows_bytes() {
	json_value rows_bytes blklat hist --json "$1"
}

has_rows() {
	(($(rows_bytes "$1") >= $2))
}

# The limit allows two rows of the thirty that the load would like.
row_limit() {
	local disk idle

	unload_blklat
	load_blklat percpu_limit_kib=0
	disk=$(make_null_disk "${QUEUED[@]}")
	idle=$(rows_bytes "$disk")
	window "$disk"
	deep_fio --name=shared "--filename=/dev/$disk"
	window "$disk"
	expect_as_stat "$disk"
	expect_eq "$(rows_bytes "$disk")" "$idle" "memory at a limit of 0"

	echo 16 >/sys/module/blklat/parameters/percpu_limit_kib
	wait_until has_rows "$disk" $((idle + 1))
	deep_fio --name=mixed "--filename=/dev/$disk"
	window "$disk"
	expect_as_stat "$disk"
	expect_eq "$(rows_bytes "$disk")" $((idle + 16384)) "memory at 16 KiB"
}

run() {
	engines_and_schedulers
	scheduler_switch
	row_limit
}
