# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the history outlives a kill, a reload, a suspend and a clock that is set"
SLOW=1 ICOUNT=1 KERNELS=(6.12) DEVICES=(nvme) MODULES=(pci_overlay) TIME_LIMIT=900
# shellcheck source=tests/guest/lib/history.sh
. "$SRC/tests/guest/lib/history.sh"

check_refusals() {
	start first
	expect_exit 2 blklat record --history -o first/.
	expect_match "$ERR" 'another recorder'
	expect_exit 2 as_user blklat report first --since 1h
	expect_match "$ERR" 'Permission denied.*sudo'
	expect_exit 2 as_user blklat record --history
	expect_match "$ERR" 'cannot keep a history.*sudo'
	expect_eq "$(stat -c %a first first/* | xargs)" '700 600'
	expect_exit 2 blklat record --history --keep 5
	expect_exit 2 blklat record --history -o first.log
	expect_exit 2 blklat record -o file --keep 1M
	stop
}

check_kill() {
	MAY_EXIT=137 start killed
	reads 7
	kill -9 "$recorder"
	wait "$recorder" || true
	printf '{"time":"20' >>"$(echo killed/*)"
	reads 100
	start killed
	reads 5
	holds 12 1
	expect_eq "$ERR" ''
	rm killed/*
	reads 3
	holds 3 0
	stop
}

check_reload() {
	start reloaded
	reads 7
	echo /bin/false >/proc/sys/kernel/modprobe
	unload_blklat
	pause 2
	load_blklat
	reads 5
	stop
	holds 12 1
}

check_clock() {
	start clock
	reads 1
	date -s '+5 hours' >/dev/null
	reads 2
	date -s '-2 days' >/dev/null
	reads 4
	holds 7 0 --since 10m
	stop
	date -s '+1 day' >/dev/null
	holds 7 0 --since 10m
}

# At this depth the clocks are stopped, for pm_test_delay seconds.
check_suspend() {
	start slept
	reads 1
	modprobe keep_awake
	echo 3 >/sys/module/suspend/parameters/pm_test_delay
	echo core >/sys/power/pm_test
	echo deep >/sys/power/mem_sleep
	echo mem >/sys/power/state
	reads 2
	stop
	holds 3 1
}

check_idle_link() {
	local overlay=/sys/module/pci_overlay/parameters

	start idle
	echo "$(pci_address nvme0n1) watch" >$overlay/command
	pause 3
	expect_eq "$(<$overlay/reads)" 0 "config reads of an idle drive"
	reads 1 nvme0n1
	expect_between "$(<$overlay/reads)" 1 100 "and of a busy one"
	stop
	expect_json "$(blklat report --json idle --disk nvme0n1)" \
		'.captures[0].disks[0].link.type' pcie
}

check_events() {
	local count='[.events[] | select(.kind == "slow")] | length'

	blklat set "$disk" --slow 1us >/dev/null
	reads 2
	pause 1
	between=$(date '+%F %T')
	reads 3
	expect_json "$(blklat events --json --since "$between")" "$count" 3
	expect_json "$(blklat events --json --until "$between")" "$count" 2
	expect_exit 2 blklat events --until 3d
	expect_match "$ERR" "nothing is kept.*module's log reaches from"
	expect_exit 2 blklat events --since 2037-01-01
	expect_match "$ERR" 'in the future'
}

check_flood() {
	start flood
	for _ in {1..12}; do reads 60; done
	stop
	holds 720 0
	expect_json "$OUT" '.captures[0] | [.disks[0].trouble.slow, (.events | length) + .events_dropped]' \
		'[720,720]'
	expect_between "$(jq '.captures[0].events | length' <<<"$OUT")" 512 630 "events kept"
}

run() {
	disk=$(make_null_disk irqmode=2 completion_nsec=100000)
	check_refusals
	check_kill
	check_reload
	check_clock
	check_idle_link
	check_events
	check_flood
	check_suspend
}
