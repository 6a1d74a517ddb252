# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="each command answers and obeys signals while a disk hangs, and no interval is lost"
KERNELS=(6.12)
ICOUNT=1
MODULES=(ext4)
TIME_LIMIT=120

LONGEST='map(.window_ns? // 0) | max < 2e9'

hang() {
	modprobe hold_queue "disk=/dev/$sick"
}

is_blocked() {
	grep -q '^State:.D' "/proc/$1/status"
}

has_lines() {
	(($(cat "${@:2}" | wc -l) >= $1))
}

# Here nothing ends until it is released, so to return at all is to answer.
locks_held() {
	local recorder

	blklat record --history -o history -i 1 &
	recorder=$!
	wait_until grep -qrs window_ns history
	hang
	exec-after-read "/dev/$sick" &
	wait_until is_blocked $!
	echo mq-deadline >"/sys/block/$sick/queue/scheduler" &
	wait_until is_blocked $!

	MAY_EXIT=1 blklat record -o all.jsonl -c 3
	expect_json "$(head -n 1 all.jsonl)" \
		'.disks | map(has("settings"))' '[false,true]'
	expect_exit 0 blklat check "$well"
	expect_exit 1 blklat check --json -- true
	expect_json "$OUT" '.disks[0].findings[0].id' stuck
	wait_until has_lines $(($(cat history/* | wc -l) + 3)) history/*
	expect_between "$(wc -w <"/proc/$recorder/task/$recorder/children")" 2 4 "the recorder's children"
	kill $recorder
	wait $recorder
	# The last interval was cut short, perhaps before a read had begun.
	expect_json "$(cat history/* | jq -s .)" "$LONGEST" true \
		'.[-2].disks[].owners?[0]?.name? // empty' dd
	rmmod hold_queue
}

# files_hang: nothing on the disk is in memory, and the disk does not answer
files_hang() {
	sync
	echo 3 >/proc/sys/vm/drop_caches
	hang
}

paths() {
	local watcher status=0

	mkdir -p sick/deep/er
	cp -r all.jsonl history /usr/bin/true sick/deep
	files_hang
	expect_exit 0 blklat hist --json sick/deep/er
	expect_json "$OUT" '.disks[].name' "$sick"
	for command in 'report sick/deep/all.jsonl' 'report sick/deep/history' \
		'report all.jsonl --html sick/deep/page.html' 'metrics -o sick/deep/blklat.prom'; do
		# shellcheck disable=SC2086 # it is a list of words
		expect_exit 2 blklat $command
		expect_match "${ERR//$'\n'/ }" 'its disk does not answer'
	done

	# shellcheck disable=SC2016 # the inner shell's
	for command in sick/deep/true 'sh -c "trap : TERM; cat sick/deep/all.jsonl"'; do
		eval "MAY_EXIT=143 blklat hist $well -- $command >out 2>err &"
		watcher=$!
		pause 4
		kill $watcher
		wait $watcher || status=$?
		expect_eq $status 143 "the status after $command"
		expect_match "$(<out)" $'\nread '
	done
	rmmod hold_queue
}

recorders() {
	local recorder

	blklat record --history -o sick/history -i 1 -c 30 "$well" &
	recorder=$!
	wait_until grep -qrs window_ns sick/history
	files_hang
	expect_exit 2 blklat record -o sick/deep/late.jsonl -c 5 "$well"
	expect_match "${ERR//$'\n'/ }" 'not whole yet.*writes it when the disk answers'
	rmmod hold_queue
	wait $recorder
	expect_json "$(cat sick/history/* | jq -s .)" "$LONGEST" true \
		'map(.window_ns? // empty) | length' 30
	wait_until has_lines 6 sick/deep/late.jsonl
	expect_json "$(jq -s . sick/deep/late.jsonl)" "$LONGEST" true
}

run() {
	sick=$(make_null_disk memory_backed=1 size=64)
	well=$(make_null_disk irqmode=2 completion_nsec=50000000)
	mkfs.ext4 -q -E lazy_itable_init=0 "/dev/$sick"
	mkdir sick
	mount -o sync "/dev/$sick" sick
	dd "if=/dev/$well" of=/dev/null bs=4k iflag=direct &
	locks_held
	paths
	recorders
}
