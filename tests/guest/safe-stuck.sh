# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a dump makes no search of its own, and a request issued as it is logged has no false time"
KERNELS=(6.12)
# So that the monitor can be kept to one CPU, and the scenario to the other.
KERNEL_ARGS=(workqueue.power_efficient=1)

TRACING=/sys/kernel/tracing
PAUSED=/sys/module/pause_clock/parameters/paused

searches() {
	local name hits

	while read -r name hits _; do
		[[ $name != search ]] || echo "$hits"
	done <$TRACING/kprobe_profile
}

# The monitor's own come twice a second, however fast or slow the host is.
dumps_do_not_search() {
	local began=$SECONDS

	echo 'p:search blk_mq_tagset_busy_iter' >$TRACING/kprobe_events
	echo 1 >$TRACING/events/kprobes/search/enable
	as_user blklat hist "$disk" -i 0.01 -c 200 >/dev/null
	expect_between "$(searches)" 1 $((3 * (SECONDS - began + 1))) "searches during 400 dumps"
	echo 0 >$TRACING/events/kprobes/search/enable
}

issued_while_logged() {
	echo 2 >/sys/devices/virtual/workqueue/cpumask
	taskset -p 1 $BASHPID >/dev/null
	modprobe pause_clock
	modprobe hold_queue "disk=/dev/$disk"
	io-script "/dev/$disk" read=8 >/dev/null &
	wait_until grep -q Y $PAUSED
	rmmod hold_queue &
	wait_until in_flight "$disk" 1
	echo N >$PAUSED
	wait
	expect_json "$(blklat events --json "$disk")" \
		'[.events[] | select(.kind == "stuck" and .place == "blocked").text | test("at least [0-9.]+ m?s$")]' \
		'[true]'
}

run() {
	disk=$(make_null_disk submit_queues=2 irqmode=2 completion_nsec=2000000000)
	dumps_do_not_search
	issued_while_logged
}
