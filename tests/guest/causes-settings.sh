# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name a queue depth of 1, an absurd read-ahead and an idling scheduler"
SHARES_BOOT=1
ICOUNT=1
SLOW=1
MODULES=(bfq)
KERNELS=(6.12)
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

# readers DISK COUNT: each makes 150 small reads, one at a time
readers() {
	echo "for i in \$(seq $2); do dd if=/dev/$1 of=/dev/null bs=4k skip=\${i}000 count=150 iflag=direct status=none & done; wait"
}

depth() {
	local disk

	disk=$(make_scsi_disk ndelay=5000000 fake_rw=1)
	stage deep-queue "$disk" "$(readers "$disk" 4)"
	echo 1 >"/sys/block/$disk/device/queue_depth"
	stage queue-depth-1 "$disk" "$(readers "$disk" 4)"
	stage queue-depth-1-one-reader "$disk" "$(readers "$disk" 1)"
}

read_ahead() {
	local disk heads

	disk=$(timed_disk 30)
	heads="for i in \$(seq 0 64 992); do dd if=/dev/$disk of=/dev/null bs=1M skip=\$i count=3 status=none; done"
	stage usual-read-ahead "$disk" "$heads"
	echo 16384 >"/sys/block/$disk/queue/read_ahead_kb"
	stage read-ahead "$disk" "$heads"
	stage read-ahead-used "$disk" \
		"dd if=/dev/$disk of=/dev/null bs=1M count=400 status=none"
	stage read-ahead-direct "$disk" \
		"fio --name=job --filename=/dev/$disk --output=/dev/null --size=200M --bs=1M --direct=1 --ioengine=libaio --iodepth=4"
}

scheduler() {
	local disk thinkers

	disk=$(timed_disk 1)
	# bfq idles for a job that thinks under 4 ms, and may merge jobs of one priority.
	thinkers="fio --filename=/dev/$disk --output=/dev/null --size=2M --direct=1 --thinktime=3ms"
	thinkers+=" --prioclass=2 --name=a --prio=3 --name=b --prio=4 --offset=200M --name=c --prio=5 --offset=400M"
	stage no-scheduler "$disk" "$thinkers"
	echo bfq >"/sys/block/$disk/queue/scheduler"
	echo 1 >"/sys/block/$disk/queue/iosched/strict_guarantees"
	stage bfq "$disk" "$thinkers"
}

run() {
	depth
	read_ahead
	scheduler
}
