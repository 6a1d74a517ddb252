# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="survive CPU hotplug, new queue sizes and counts, and suspend"
DEVICES=(nvme)
CPUS=3
SLOW=1
# shellcheck source=tests/guest/lib/load.sh
. "$SRC/tests/guest/lib/load.sh"

cpu_hotplug() {
	local state cpu

	for state in 0 1 0 1; do
		for cpu in 1 2; do
			echo "$state" >"/sys/devices/system/cpu/cpu$cpu/online"
		done
		await_progress
	done
}

queue_depths() {
	local disk depth

	for disk in "$nvme" "$null"; do
		echo mq-deadline >"/sys/block/$disk/queue/scheduler"
		for depth in 4 2048 16 1500; do
			echo "$depth" >"/sys/block/$disk/queue/nr_requests"
		done
		await_progress
		echo none >"/sys/block/$disk/queue/scheduler"
		echo 4 >"/sys/block/$disk/queue/nr_requests"
	done
}

expect_queues() {
	local queues=("/sys/block/$1"/mq/*)

	expect_eq "${#queues[@]}" "$2" "$1's hardware queues"
}

# The search for stuck requests walks the tags that these replace.
queue_counts() {
	local turn

	for ((turn = 0; turn < 30 / FEWER; turn++)); do
		echo $((1 + turn % 3)) >"/sys/kernel/config/nullb/$null/submit_queues"
	done
	expect_queues "$null" 4
	for turn in 0 2 0 2; do
		echo "$turn" >/sys/module/nvme/parameters/poll_queues
		echo 1 >"/sys/block/$nvme/device/reset_controller"
		expect_queues "$nvme" $((3 + turn))
		await_progress
	done
}

suspends() {
	suspend_and_resume freezer
	suspend_and_resume devices
	expect_eq "$(</sys/power/suspend_stats/success)" 2 suspends
}

switching() {
	local turn

	for ((turn = 0; turn < 5; turn++)); do
		blklat set "$null" --off
		blklat set "$null" --on
	done >/dev/null
}

run() {
	# A controller can never have more queues than it first asked for.
	rmmod nvme
	modprobe nvme poll_queues=2
	nvme=$(disk_by_serial nvme)
	null=$(make_null_disk memory_backed=1 irqmode=2 completion_nsec=2000000)
	window "$nvme" "$null"
	start_fio "$nvme" "$null"
	start_readers 2 $((READER_PAUSE_MS / 4))
	cpu_hotplug
	queue_depths
	queue_counts
	suspends
	stop_fio

	# Some went untimed while the slots regrew, but none went uncounted.
	window "$nvme" "$null"
	for disk in "$nvme" "$null"; do
		expect_grew "$disk" read.count="$(grew "$disk.reads")" \
			write.count="$(grew "$disk.writes")" {read,write}.errors=0
	done

	start_fio "$null"
	switching
	stop_load
	expect_counting "$nvme"
	expect_counting "$null"
}
