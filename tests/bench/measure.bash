# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# What the instruction counts share. Under icount a nanosecond is an instruction.

ICOUNT=1
BLKLAT=installed
TIME_LIMIT=1800

# About a second of the guest's time, so that periodic work is in the mean.
READS=200000
WARM_UP_READS=10000

# add_disks COUNT: disks that complete a request before its submission returns
add_disks() {
	while ((${#disks[@]} < $1)); do
		disks+=("/dev/$(make_null_disk irqmode=0)")
	done
}
disks=()

# Print the instructions that a read takes, once all is allocated.
read_cost() {
	timed-io "$WARM_UP_READS" "${disks[@]}" >/dev/null
	pause 2
	timed-io "$READS" "${disks[@]}"
}

# Load blklat, and print the same. No figure stands unless every read was timed.
blklat_read_cost() {
	local reads=$((WARM_UP_READS + READS))

	load_blklat
	read_cost
	expect_json "$(blklat hist --json)" \
		'[.disks[].ops.read | .device.count, .queue.count, .total.count] | add / 3' \
		"$reads"
}

# figure NUMBER WHAT
figure() {
	printf '%10s  %s\n' "$1" "$2"
}

# start_tracer COMMAND...: return once it has said that it is tracing
start_tracer() {
	# A script's background jobs would ignore the signal that ends a tracer.
	env --default-signal=INT stdbuf -oL "$@" &>tracer.out &
	tracer=$!
	wait_until -t 3000 tracer_is_ready
}

tracer_is_ready() {
	is_running "$tracer" || fail "the tracer has ended" "$(<tracer.out)"
	pause 1
	[[ $(<tracer.out) == *Tracing* || -e /sys/kernel/debug/block/nullb0/dropped ]]
}

stop_tracer() {
	kill -INT "$tracer"
	wait "$tracer"
}

biolatency_count() {
	awk '$2 == "->" { sum += $5 } END { print sum }' tracer.out
}

# expect_all_reads COUNT TRACER
expect_all_reads() {
	expect_eq "$1" $((WARM_UP_READS + READS)) "the count of $2"
}

# idle_cost DEVICE: print the instructions of a second in which nothing is asked
idle_cost() {
	pause 10
	timed-io -i -o sleep 20 "$1"
}
