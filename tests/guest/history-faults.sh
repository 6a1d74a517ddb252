# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the history outlives a kill, a full disk, a reload and a clock that is set"
ICOUNT=1 KERNELS=(6.12) DEVICES=(nvme) MODULES=(pci_overlay) TIME_LIMIT=900

# start DIRECTORY [OPTION...]
start() {
	directory=$1
	blklat record --history -i "${EVERY-0.5}" -o "$@" 2>"$1.log" &
	recorder=$!
	pause 2
}

stop() {
	kill "$recorder"
	wait "$recorder"
}

reads() {
	dd if="/dev/${2-$disk}" of=/dev/null bs=4k count="$1" iflag=direct status=none
	pause 1
}

# holds READS GAPS [OPTION...]
holds() {
	expect_exit 0 blklat report --json "$directory" --disk "$disk" "${@:3}"
	expect_json "$OUT" '.captures[0].disks[0] | [.ops.read.count, (.gaps | length)]' "[$1,$2]"
}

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

check_keep() {
	mkdir ring
	touch ring/{notes,history-1.jsonl}
	ln -s notes 'ring/history-0000000000-00000000-0+0.jsonl'
	EVERY=0.05 start ring --keep 24K
	for _ in {1..8}; do
		reads 1
		expect_between "$(cat ring/* | wc -c)" 1 24576 "bytes kept"
	done
	stop
	expect_eq "$(find ring -name 'history-0000000001*')" '' "the first part"
	expect_exit 0 ls ring/{notes,history-1.jsonl,*-0+0.jsonl}
}

# The reader is held up by a warning on the oldest part, as nobody takes it.
check_slow_reader() {
	EVERY=0.05 start race --keep 32K
	wait_until compgen -G "race/history-0000000001*" >/dev/null
	reads 9
	kill -STOP "$recorder"
	oldest=$(find race -type f | sort | head -n 1)
	echo x >>"$oldest"
	mkfifo pipe
	exec 3<>pipe
	dd if=/dev/zero of=pipe bs=4k count=99 oflag=nonblock 2>/dev/null || true
	blklat report --json race --disk "$disk" >race.json 2>pipe &
	reader=$!
	wait_until grep -q pipe_write /proc/$reader/wchan
	parts=(race/*)
	kill -CONT "$recorder"
	wait_until -t 600 test ! -e "${parts[-1]}"
	expect_exit 0 is_running $reader
	head -c 8192 <&3 >/dev/null
	wait $reader
	expect_json "$(<race.json)" '.captures[0].disks[0] | [.ops.read.count, .gaps]' '[9,[]]'
	stop
}

check_full() {
	mkdir small
	mount -t tmpfs -o size=64k none small
	EVERY=0.05 start small
	wait_until -t 600 eval '! ls small/history-0000000000* &>/dev/null'
	reads 3
	holds 3 0
	expect_eq "$(<small.log)" ''

	wait_until -t 600 eval 'cat /dev/zero >>small/hog 2>/dev/null; [[ -s small.log ]]'
	pause 1
	expect_between "$(du -ck small/history* | awk 'END { print $1 }')" 16 40 "KiB left to it"
	rm small/hog
	reads 4
	stop
	expect_match "$(<small.log)" 'No space left'
	expect_exit 0 blklat report --json small --disk "$disk"
	expect_json "$OUT" '.captures[0].disks[0] | [.ops.read.count >= 4, (.gaps | length > 0)]' \
		'[true,true]'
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

run() {
	disk=$(make_null_disk irqmode=2 completion_nsec=100000)
	check_refusals
	check_kill
	check_reload
	check_clock
	check_keep
	check_slow_reader
	check_full
	check_idle_link
	check_events
	check_suspend
}
