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

# expect_near ACTUAL_NS KNOWN_NS WHAT: within 2% and 5 us
expect_near() {
	local slack=$(($2 / 50 + 5000))

	expect_between "$1" $(($2 - slack)) $(($2 + slack)) "$3"
}

check_known_latencies() {
	local -A known
	local ns disk p50 p99 min

	for ns in 20000 330000 5000000 120000000 2000000000; do
		disk=$(make_null_disk irqmode=2 completion_nsec=$ns)
		known[$disk]=$ns
		read_direct "$disk" 4k $((ns < 1000000 ? 1000 : 100))
	done
	blklat hist --json "${!known[@]}" | jq -r '.disks[] | .name + (.ops.read.device
		| " \(.percentiles_ns."50") \(.percentiles_ns."99") \(.min_ns)")' >found
	expect_eq "$(wc -l <found)" 5 disks
	while read -r disk p50 p99 min; do
		ns=${known[$disk]}
		expect_near "$p50" "$ns" "p50 at $ns ns"
		expect_near "$p99" "$ns" "p99 at $ns ns"
		expect_between "$min" "$ns" "$p50" "min at $ns ns"
	done <found
}

check_two_humps() {
	local delay=/sys/bus/pseudo/drivers/scsi_debug/ndelay disk p50 p99

	disk=$(make_scsi_disk ndelay=200000 fake_rw=1)
	forget_partition_scans
	read_direct "$disk" 4k 900
	wait_until eval "echo 20000000 >$delay"
	read_direct "$disk" 4k 100

	read -r p50 p99 < <(blklat hist --json "$disk" |
		jq -r '.disks[0].ops.read.device.percentiles_ns | "\(."50") \(."99")"')
	expect_near "$p50" 200000 "the first hump"
	expect_near "$p99" 20000000 "the second hump"
	expect_exit 0 env LC_ALL=C blklat hist "$disk"
	expect_match "$OUT" \
		$'\n +[12][0-9]{2}us - [0-9]+us +(900|89[0-9]) #{54}\n.* 0\n *[12][0-9.]+ms - [0-9.]+ms +100 #{6}\n' \
		"the chart"
}

# Eight reads at a time on a disk that takes one: each waits for seven.
check_queueing() {
	local disk device queue

	disk=$(make_null_disk irqmode=2 completion_nsec=10000000 hw_queue_depth=1)
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	echo 16 >"/sys/block/$disk/queue/nr_requests"
	pause 1
	blklat hist --json "$disk" -- fio --name=queue --filename="/dev/$disk" \
		--thread --direct=1 --rw=randread --ioengine=libaio --iodepth=8 \
		--number_ios=200 --io_size=800k --output=fio.log >hist.json
	expect_json "$(jq .disks[0].ops.read hist.json)" \
		'[.device.count, .queue.count, .total.count]' '[200,200,200]' \
		'.device.sum_ns + .queue.sum_ns - .total.sum_ns' 0
	read -r device queue < <(jq -r '.disks[0].ops.read
		| "\(.device.max_ns) \(.queue.mean_ns)"' hist.json)
	expect_near "$device" 10000000 "the longest device time"
	expect_between "$queue" 66000000 72000000 "the mean queue time"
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
