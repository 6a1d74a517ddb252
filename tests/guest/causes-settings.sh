# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name a queue depth of 1, an absurd read-ahead and an idling scheduler"
ICOUNT=1
SLOW=1
MODULES=(bfq)
KERNELS=(6.12 6.1)
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

# job DISK OPTION...
job() {
	echo "fio --name=job --filename=/dev/$1 --output=/dev/null --time_based --runtime=3 ${*:2}"
}

depth() {
	local disk random='--rw=randread --direct=1 --ioengine=libaio'

	disk=$(make_scsi_disk ndelay=5000000 fake_rw=1)
	expect_nothing "a deep queue" "$disk" "$(job "$disk" "$random" --iodepth=8)"
	echo 1 >"/sys/block/$disk/device/queue_depth"
	expect_named "info queue-settings: With queue_depth at 1.*/sys/block/$disk/device/queue_depth" \
		"$disk" "$(job "$disk" "$random" --iodepth=8)"
	expect_nothing "one request at a time" "$disk" "$(job "$disk" "$random")"
}

read_ahead() {
	local disk heads

	disk=$(timed_disk 30)
	heads="for i in \$(seq 0 32 992); do dd if=/dev/$disk of=/dev/null bs=1M skip=\$i count=1 status=none; done"
	expect_nothing "the usual read-ahead" "$disk" "$heads"
	echo 16384 >"/sys/block/$disk/queue/read_ahead_kb"
	expect_named 'info queue-settings: With read_ahead_kb at 16384' "$disk" "$heads"
	expect_nothing "read-ahead that is used" "$disk" \
		"dd if=/dev/$disk of=/dev/null bs=1M status=none"
	expect_nothing "direct reads" "$disk" \
		"$(job "$disk" --rw=read --bs=1M --direct=1 --ioengine=libaio --iodepth=4)"
}

scheduler() {
	local disk thinkers='--rw=read --direct=1 --numjobs=3 --offset_increment=100M --thinktime=4ms'

	disk=$(timed_disk 1)
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	expect_nothing "a scheduler that never idles" "$disk" "$(job "$disk" "$thinkers")"
	echo bfq >"/sys/block/$disk/queue/scheduler"
	expect_named 'info queue-settings: The bfq scheduler' "$disk" "$(job "$disk" "$thinkers")"
	expect_nothing "bfq with a busy disk" "$disk" \
		"$(job "$disk" --rw=randread --direct=1 --numjobs=3)"
}

run() {
	depth
	read_ahead
	scheduler
}
