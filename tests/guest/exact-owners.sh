# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="each owner's bytes are the kernel's: brief processes, threads, writeback, volumes and swap"
KERNELS=('*')
MODULES=(ext4 dm_mod dm_delay)
TIME_LIMIT=120
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

MIB=1048576

# counted NAME SHELL_COMMAND: record it, and set $READ and $WRITTEN by $disk's stat
counted() {
	READ=$(disk_stat "$disk" read_sectors) WRITTEN=$(disk_stat "$disk" write_sectors)
	blklat record --names --no-sensors -o "$1.jsonl" "$disk" -- sh -ec "$2"
	READ=$((512 * ($(disk_stat "$disk" read_sectors) - READ)))
	WRITTEN=$((512 * ($(disk_stat "$disk" write_sectors) - WRITTEN)))
	cat "$1.jsonl" >"$SHARE/$1.jsonl"
}

# has NAME CONDITION AMOUNT EXPECTED: the sum of that over such owners, cgroups apart
has() {
	on_host expect_sum "$@"
}

expect_sum() {
	expect_eq "$(blklat report --json "$1.jsonl" | jq ".captures[0].disks[0].owners |
		map(select($2) | .$3 // 0) | add // 0")" "$4" "$1: $3 of $2"
}

SENDERS='(.kind | test("process|kernel|unnamed"))'
DIRECT='bs=64k status=none'

# A reader of another disk, and a second watcher, change nothing.
processes() {
	local watcher

	blklat record --names --no-sensors -o second.jsonl -i 0.1 "$disk" &
	watcher=$!
	wait_until test -s second.jsonl
	counted processes "./writer if=/dev/$other of=/dev/null count=50 iflag=direct $DIRECT &
		brief-readers threads 50 /dev/$disk; brief-readers processes 600 /dev/$disk
		./writer if=/dev/zero of=/dev/$disk count=16 oflag=direct $DIRECT; wait"
	kill $watcher
	wait $watcher
	cat second.jsonl >"$SHARE/second.jsonl"
	expect_eq "$READ $WRITTEN" "$((650 * 4096)) $MIB" "the kernel's counts"
	for capture in processes second; do
		has $capture '.name == "brief-readers"' read "$READ"
		has $capture '.name == "writer"' written "$WRITTEN"
		has $capture "$SENDERS" read "$READ"
	done
	has processes '.name == "brief-readers" and .read == 50 * 4096 and .id' read $((50 * 4096))
	has processes '.program' read "$READ"
	has second '.program' read 0
}

# A shell that ends by running blklat leaves it its other children.
inherited_children() {
	local read="if=/dev/$disk of=/dev/null iflag=direct $DIRECT"

	mkfifo begun ended
	(
		{ : <begun && sh -c "./writer $read count=2" && : >ended; } &
		exec blklat record --names --no-sensors -o inherited.jsonl "$disk" -- \
			sh -c ": >begun; : <ended; ./reader $read count=3"
	)
	cat inherited.jsonl >"$SHARE/inherited.jsonl"
	has inherited "$SENDERS" read $((5 * 65536))
	has inherited .program read $((3 * 65536))
}

# The writer has gone before any of its pages is written.
buffered() {
	mkfs.ext4 -qF -b 4096 -E lazy_itable_init=0,nodiscard "/dev/$disk"
	mkdir mnt
	mount "/dev/$disk" mnt
	: >mnt/file
	sync
	counted buffered "./writer if=/dev/zero of=mnt/file count=64 conv=notrunc $DIRECT; sync"
	umount mnt
	has buffered '.name == "writer"' 'buffered / 1048576 | floor' 4
	has buffered '.name == "writer"' 'written_out / 1048576 | round' 4
	has buffered '.task == "journal" and .written > 0' 'task | 1' 1
	on_host expect_written_out buffered "$WRITTEN"
}

# Sharing out rounds each part to a byte.
expect_written_out() {
	expect_between "$(blklat report --json "$1.jsonl" | jq ".captures[0].disks[0].owners |
		map(select($SENDERS) | .written_out // 0) | add")" $(($2 - 16)) $(($2 + 16)) "$1: written out"
}

# A worker, and not the writer, sends on what the upper volume has delayed.
volumes() {
	dmsetup create lower --table "0 32768 linear /dev/$disk 0"
	dmsetup create upper --table '0 32768 delay /dev/dm-0 0 0 /dev/dm-0 0 1'
	counted volumes "./writer if=/dev/zero of=/dev/dm-1 count=16 oflag=direct $DIRECT
		./reader if=/dev/dm-1 of=/dev/null count=32 iflag=direct $DIRECT"
	dmsetup remove upper lower
	has volumes '.name == "writer"' written "$WRITTEN"
	has volumes '.name == "reader"' read "$READ"
	expect_eq "$READ $WRITTEN" "$((2 * MIB)) $MIB" "the kernel's counts"
}

# With one tag, most reads are refused once, and io_uring submits them again.
refused_bios() {
	local disk

	disk=$(make_null_disk hw_queue_depth=1 irqmode=2 completion_nsec=2000000)
	echo none >"/sys/block/$disk/queue/scheduler"
	counted refused "taskset 1 fio --name=uring --filename=/dev/$disk --ioengine=io_uring \
		--direct=1 --rw=randread --iodepth=8 --number_ios=100 --output=/dev/null"
	on_host expect_read_once refused "$READ"
}

# The counts may be read between a bio's submission and its refusal.
expect_read_once() {
	expect_between "$2" $((100 * 4096)) $((110 * 4096)) "the kernel's count"
	expect_between "$(blklat report --json "$1.jsonl" | jq ".captures[0].disks[0].owners |
		map(select($SENDERS).read) | add")" "$2" $(($2 + 2 * 4096)) "$1: read"
}

# The cgroup has no controller, and has gone by the end of the interval.
cgroups_and_reused_pids() {
	local read="./reader if=/dev/$disk of=/dev/null iflag=direct $DIRECT"

	mount -t cgroup2 none $CGROUPS
	mkdir $CGROUPS/brief.scope
	counted cgroups "($(inside brief.scope) $read count=3); rmdir $CGROUPS/brief.scope
		for count in 5 7; do echo 4999 >/proc/sys/kernel/ns_last_pid; $read count=\$count; done"
	has cgroups '.kind == "cgroup" and .cgroup == "/brief.scope"' read $((3 * 65536))
	has cgroups '.id == 5000' 'read | . * .' $(((5 * 5 + 7 * 7) * 65536 * 65536))
}

pages_swapped() {
	awk '$1 == "pswpin" || $1 == "pswpout" { printf "%s ", $2 }' /proc/vmstat
}

swap() {
	local page in out

	page=$(getconf PAGESIZE)
	mkswap -q "/dev/$disk" 2>/dev/null
	swapon "/dev/$disk"
	make_cgroup tight
	counted swap "($(inside tight) ./writer if=/dev/urandom of=/dev/shm/big count=32 iflag=fullblock $DIRECT)
		while read -r used <$CGROUPS/tight/memory.current && [ \$used -gt $MIB ]; do
			echo 1M 2>/dev/null >$CGROUPS/tight/memory.reclaim || :
		done
		./reader if=/dev/shm/big of=/dev/null $DIRECT"
	read -r in out <<<"$(pages_swapped)"
	expect_between "$in" 32 4096 "pages swapped in"
	has swap '.task == "swap" and .name == "reader"' read $((in * page))
	has swap '.task == "swap"' written $((out * page))
}

run() {
	disk=$(make_null_disk memory_backed=1 size=32 blocksize=4096)
	other=$(make_null_disk)
	cp /usr/bin/dd reader
	cp /usr/bin/dd writer
	processes
	inherited_children
	buffered
	volumes
	refused_bios
	# The debug kernel has neither cgroups nor swap.
	[[ $KERNEL != debug ]] || return 0
	cgroups_and_reused_pids
	swap
}
