# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the history stays within --keep, rotates under a reader, and outlives a full disk"
SHARES_BOOT=1
SLOW=1 ICOUNT=1 KERNELS=(6.12) TIME_LIMIT=900
# shellcheck source=tests/guest/lib/history.sh
. "$SRC/tests/guest/lib/history.sh"

check_keep() {
	mkdir ring
	touch ring/{notes,history-1.jsonl}
	ln -s notes 'ring/history-0000000000-00000000-0+0.jsonl'
	EVERY=0.05 start ring --keep 24K
	for _ in {1..20}; do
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
	oldest=$(find race -name 'history-*' | sort | head -n 1)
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

run() {
	disk=$(make_null_disk irqmode=2 completion_nsec=100000)
	check_keep
	check_slow_reader
	check_full
}
