# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name a queue depth of 1, an absurd read-ahead and an idling scheduler"
ICOUNT=1
SLOW=1
MODULES=(bfq)
KERNELS=(6.12 6.1)
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

# readers DISK COUNT: each makes 150 small reads, one at a time
readers() {
	echo "for i in \$(seq $2); do dd if=/dev/$1 of=/dev/null bs=4k skip=\${i}000 count=150 iflag=direct status=none & done; wait"
}

depth() {
	local disk

	disk=$(make_scsi_disk ndelay=5000000 fake_rw=1)
	expect_nothing "a deep queue" "$disk" "$(readers "$disk" 4)"
	echo 1 >"/sys/block/$disk/device/queue_depth"
	expect_named "info queue-settings: With queue_depth at 1.*/sys/block/$disk/device/queue_depth" \
		"$disk" "$(readers "$disk" 4)"
	expect_nothing "one request at a time" "$disk" "$(readers "$disk" 1)"
}

read_ahead() {
	local disk heads

	disk=$(timed_disk 30)
	heads="for i in \$(seq 0 64 992); do dd if=/dev/$disk of=/dev/null bs=1M skip=\$i count=3 status=none; done"
	expect_nothing "the usual read-ahead" "$disk" "$heads"
	echo 16384 >"/sys/block/$disk/queue/read_ahead_kb"
	expect_named 'info queue-settings: With read_ahead_kb at 16384' "$disk" "$heads"
	expect_nothing "read-ahead that is used" "$disk" \
		"dd if=/dev/$disk of=/dev/null bs=1M count=400 status=none"
	expect_nothing "direct reads" "$disk" \
		"fio --name=job --filename=/dev/$disk --output=/dev/null --size=200M --bs=1M --direct=1 --ioengine=libaio --iodepth=4"
}

scheduler() {
	local disk thinkers

	disk=$(timed_disk 1)
	# bfq idles for a job that thinks under 4 ms, and may merge jobs of one priority.
	thinkers="fio --filename=/dev/$disk --output=/dev/null --size=2M --direct=1 --thinktime=3ms"
	thinkers+=" --prioclass=2 --name=a --prio=3 --name=b --prio=4 --offset=200M --name=c --prio=5 --offset=400M"
	expect_nothing "a scheduler that never idles" "$disk" "$thinkers"
	echo bfq >"/sys/block/$disk/queue/scheduler"
	echo 1 >"/sys/block/$disk/queue/iosched/strict_guarantees"
	expect_named 'info queue-settings: For .* the bfq scheduler' "$disk" "$thinkers"
}

run() {
	depth
	read_ahead
	scheduler
}
