# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="count NVMe namespaces, timeouts, resets and multipath failovers"
DEVICES=("nvme:single,blkdebug")
# shellcheck source=tests/guest/lib/window.sh
. "$SRC/tests/guest/lib/window.sh"

# A subsystem of two controllers that share two namespaces.
prepare() {
	local id

	QEMU_ARGS=(-device "nvme-subsys,id=subsystem,nqn=shared")
	for id in 1 2; do
		QEMU_ARGS+=(-device "nvme,serial=shared,subsys=subsystem")
	done
	for id in 1 2; do
		QEMU_ARGS+=(-blockdev "null-co,node-name=ns$id,read-zeroes=on"
			-device "nvme-ns,drive=ns$id,nsid=$id,shared=on")
	done
}

find_paths() {
	paths=(/sys/block/nvme*c*n[12])
	paths=("${paths[@]##*/}")
	((${#paths[@]} == 4))
}

# sabotage DISK SETTING: its next request gets no answer, and waits for 1 s
sabotage() {
	echo 1000 >"/sys/block/$1/queue/io_timeout"
	setpci -s "$(pci_address "$1")" "$2"
}

lost_interrupt() {
	sabotage "$single" CAP_MSIX+2.w=4000:4000
	direct read "$single" 4k 1
	setpci -s "$(pci_address "$single")" CAP_MSIX+2.w=0:4000
	window "$single"
	expect_match "$(dmesg)" 'timeout, completion polled'
	expect_grew "$single" read.{count,timeouts}=1 read.{errors,requeues,retries}=0
	expect_between "${CLOSED[$single.read.max_ns]}" 0.99e9 1e12 "the read"
	expect_as_stat "$single"
}

# The retry takes no time at all; the request must be timed from its first try.
reset_and_retry() {
	start_trace block_rq_requeue
	sabotage "$single" COMMAND=0:4
	direct write "$single" 4k 1
	window "$single"
	expect_between "$(traced rq_requeue)" 1 9 requeues
	expect_grew "$single" write.{count,timeouts,retries}=1 write.errors=0 \
		write.requeues="$(traced rq_requeue)"
	expect_between "${CLOSED[$single.write.max_ns]}" 0.99e9 1e12 "the write"
	expect_as_stat "$single"
}

was_aborted() {
	[[ $(dmesg) == *"timeout, aborting"* ]]
}

# The driver asks for more time, so the kernel forgets that there was a timeout.
# QEMU 7.2 ignores the abort. QEMU 10 obeys it, and the driver then tries again.
late_answer() {
	local reader

	echo 3000 >"/sys/block/$single/queue/io_timeout"
	start_trace block_rq_requeue
	hold_next single read
	direct read "$single" 4k 1 &
	reader=$!
	wait_until was_aborted
	release single
	wait "$reader"
	window "$single"
	expect_between "$(traced rq_requeue)" 0 1 requeues
	expect_grew "$single" read.{count,timeouts}=1 read.errors=0 \
		read.requeues="$(traced rq_requeue)"
	expect_between "${CLOSED[$single.read.max_ns]}" 2.99e9 1e12 "the read"
}

reset_under_load() {
	local fio

	echo 30000 >"/sys/block/$single/queue/io_timeout"
	start_trace block_rq_requeue
	fio --thread --name=reset "--filename=/dev/$single" --ioengine=libaio --direct=1 \
		--iodepth=32 --rw=randread --time_based --runtime=1h &>/dev/null &
	fio=$!
	wait_until has_read "$single" $((${CLOSED[$single.reads]} + 32))
	echo 1 >"/sys/block/$single/device/reset_controller"
	wait_until has_read "$single" $(($(disk_stat "$single" reads) + 64))
	kill "$fio"
	wait "$fio" || true
	window "$single"
	expect_grew "$single" read.errors=0 read.requeues="$(traced rq_requeue)"
	expect_as_stat "$single"
}

# The namespaces of a controller share its tags.
namespaces() {
	local path

	echo round-robin >"/sys/block/${head}1/device/iopolicy"
	run_fio --ioengine=libaio --iodepth=16 --rw=randrw --number_ios=200 \
		--name=first "--filename=/dev/${head}1" \
		--name=second "--filename=/dev/${head}2" --bs=8k
	window "${paths[@]}"
	for path in "${paths[@]}"; do
		expect_as_stat "$path"
	done
}

# Of two reads in turn, one takes the dead path, and then the other.
failover() {
	local dead=${paths[0]} alive=${paths[2]}

	sabotage "$dead" COMMAND=0:4
	direct read "${head}1" 4k 2
	window "$dead" "$alive"
	expect_grew "$dead" read.{timeouts,failovers}=1 read.errors=0
	expect_between "${CLOSED[$dead.read.max_ns]}" 0.99e9 1e12 "the failover"
	expect_as_stat "$dead"
	expect_as_stat "$alive"
	expect_eq $(($(grew "$dead.read.count") + $(grew "$alive.read.count"))) 3 \
		"requests on both paths"
	expect_eq $(($(grew "$dead.read.bytes") + $(grew "$alive.read.bytes"))) \
		8192 "bytes on both paths"
}

run() {
	single=$(disk_by_serial single)
	wait_until find_paths
	head=${paths[0]%c*}n
	wait_until can_open "${head}1"
	wait_until can_open "${head}2"
	window "$single" "${paths[@]}"
	lost_interrupt
	late_answer
	# Once 6.1 has retried commands after a reset, QEMU's drive can overlook
	# later ones. So there it gets one reset, and nothing after that.
	[[ $KERNEL == 6.1 ]] || reset_under_load
	reset_and_retry
	namespaces
	failover
}
