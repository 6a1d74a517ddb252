# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="known latencies, two humps, time in the queue, and size boundaries"
SHARES_BOOT=1
ICOUNT=1
# Its checks add more time to a request than the tolerance allows.
NOT_KERNELS=(debug)

# read_direct DISK SIZE COUNT
read_direct() {
	dd if="/dev/$1" of=/dev/null bs="$2" count="$3" iflag=direct status=none
}

forget_partition_scans() {
	unload_blklat
	load_blklat
}

# expect_near JSON FIGURE KNOWN_NS: of the reads, within 2% and 5 us
expect_near() {
	local slack=$(($3 / 50 + 5000))

	on_host expect_figure "$1" "$2" $(($3 - slack)) $(($3 + slack))
}

expect_figure() {
	expect_between "$(jq ".disks[0].ops.read.$2" <<<"$1")" "$3" "$4" "$2"
}

check_known_latencies() {
	local ns disk json

	for ns in 20000 330000 5000000 120000000 2000000000; do
		disk=$(make_null_disk irqmode=2 completion_nsec=$ns)
		read_direct "$disk" 4k $((ns < 1000000 ? 1000 : 100))
		json=$(blklat hist --json "$disk")
		expect_near "$json" 'device.percentiles_ns."50"' "$ns"
		expect_near "$json" 'device.percentiles_ns."99"' "$ns"
		expect_json "$json" \
			".disks[0].ops.read.device | $ns <= .min_ns and .min_ns <= .percentiles_ns.\"50\"" true
	done
}

check_two_humps() {
	local delay=/sys/bus/pseudo/drivers/scsi_debug/ndelay disk json

	disk=$(make_scsi_disk ndelay=200000 fake_rw=1)
	forget_partition_scans
	read_direct "$disk" 4k 900
	wait_until eval "echo 20000000 >$delay"
	read_direct "$disk" 4k 100

	json=$(blklat hist --json "$disk")
	expect_near "$json" 'device.percentiles_ns."50"' 200000
	expect_near "$json" 'device.percentiles_ns."99"' 20000000
	expect_exit 0 env LC_ALL=C blklat hist "$disk"
	expect_match "$OUT" \
		$'\n +[12][0-9]{2}us - [0-9]+us +(900|89[0-9]) #{54}\n.* 0\n *[12][0-9.]+ms - [0-9.]+ms +100 #{6}\n' \
		"the chart"
}

# Eight reads at a time on a disk that takes one: each waits for seven.
check_queueing() {
	local disk

	disk=$(make_null_disk irqmode=2 completion_nsec=10000000 hw_queue_depth=1)
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	echo 16 >"/sys/block/$disk/queue/nr_requests"
	pause 1
	blklat hist --json "$disk" -- fio --name=queue --filename="/dev/$disk" \
		--thread --direct=1 --rw=randread --ioengine=libaio --iodepth=8 \
		--number_ios=200 --io_size=800k --output=fio.log >hist.json
	expect_within .disks[0].ops.read "$(<hist.json)" \
		'[.device.count, .queue.count, .total.count]' '[200,200,200]' \
		'.device.sum_ns + .queue.sum_ns - .total.sum_ns' 0
	expect_near "$(<hist.json)" device.max_ns 10000000
	on_host expect_figure "$(<hist.json)" queue.mean_ns 66000000 72000000
}

check_sizes() {
	local disk size count=0

	disk=$(make_null_disk irqmode=0 max_sectors=2048)
	forget_partition_scans
	# Each size has a count of its own, so that no two mistakes cancel.
	for size in 512 4096 4608 32768 33280 262144 262656; do
		read_direct "$disk" "$size" $((1 << count++))
	done
	expect_json "$(blklat hist --json "$disk")" \
		'.disks[0].ops.read.sizes | map([.max_bytes, .device.count])' \
		'[[4096,3],[32768,12],[262144,48],[null,64]]'
}

run() {
	check_known_latencies
	check_queueing
	check_sizes
	check_two_humps
}
