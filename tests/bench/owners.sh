# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="what owners cost: a read, a dirtied page, an interval of the history, and memory"
MEMORY=2048
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

READS=50000
PAGES=8192
SAMPLES=10

# It sleeps through all that is timed.
start_reader() {
	MAY_EXIT=137 blklat record --names --no-sensors --force -o idle.jsonl -i 1h &
	reader=$!
	wait_until test -s idle.jsonl
}

kill_reader() {
	kill -9 "$reader"
	wait "$reader" 2>/dev/null || true
	wait_until test ! -e idle.jsonl
	pause 2
}

# Print the instructions for each page of a buffered write. None is written out.
page_cost() {
	local start=${EPOCHREALTIME/./}

	busybox dd if=/dev/zero of=mnt/file "bs=$(getconf PAGESIZE)" count=$PAGES 2>/dev/null
	echo $(((${EPOCHREALTIME/./} - start) * 1000 / PAGES))
	rm mnt/file
}

requests() {
	local bare unwatched watched page most=480

	[[ $KERNEL != arm64 ]] || most=620
	bare=$(read_cost)
	load_blklat
	unwatched=$(($(read_cost) - bare))
	page_cost >/dev/null
	page=$(page_cost)
	start_reader
	watched=$(($(read_cost) - bare))
	figure "$watched" "instructions added to a read while owners are counted"
	figure $(($(page_cost) - page)) "added to a dirtied page, which takes $page"
	expect_between "$watched" $((unwatched + 1)) $most "a read with a reader"
	kill_reader
	expect_between $(($(read_cost) - bare)) 0 $((unwatched + 5)) "a read after the reader was killed"
}

unreclaimable_kib() {
	awk '/^(SUnreclaim|VmallocUsed):/ { kib += $2 } END { print kib }' /proc/meminfo
}

memory() {
	local before early

	brief-readers processes 5000 "${disks[0]}"
	pause 5
	before=$(unreclaimable_kib)
	start_reader
	brief-readers processes 5000 "${disks[0]}"
	pause 5
	early=$(unreclaimable_kib)
	brief-readers processes 95000 "${disks[0]}"
	pause 5
	figure $((early - before)) "KiB of the kernel's with a reader, after 5,000 processes"
	figure $(($(unreclaimable_kib) - before)) "KiB after 100,000"
	expect_between "$(unreclaimable_kib)" 0 $((early + 256)) "the kernel's memory in KiB"
	kill $reader
	wait $reader
	expect_json "$(tail -n 1 idle.jsonl)" '[.disks[].owners?[]? | select(.name? == "brief-readers").read] | add' \
		$((100000 * 4096))
}

# Print thousands of instructions, of the kernel and all children too, for COUNT intervals.
history_cost() {
	local TIMEFORMAT='%3U %3S' user system

	unset LD_PRELOAD
	read -r user system < <({ time blklat record --history -o history -c "$1"; } 2>&1)
	echo $(((10#${user/./} + 10#${system/./}) * 1000))
}

interval_cost() {
	local start

	start=$(history_cost 1)
	echo $((($(history_cost $((SAMPLES + 1))) - start) / SAMPLES))
}

grow_to() {
	local processes=(/proc/[0-9]*) count

	for ((count = ${#processes[@]}; count < $1; count++)); do
		LD_PRELOAD='' busybox sleep 1d &
	done
}

intervals() {
	local disk few many

	disk=$(timed_disk 20)
	for number in {1..20}; do
		make_cgroup "$number.service"
	done
	sh -c "$(inside 1.service) dd if=/dev/$disk of=/dev/null bs=4k iflag=direct" &
	history_cost 1 >/dev/null
	few=$(interval_cost)
	grow_to 5000
	many=$(interval_cost)
	expect_match "$(cat history/*)" '"name":"dd","cgroup":"/1.service"'
	figure "$few" "thousand in a busy interval of the history, with about 50 processes"
	figure "$many" "thousand with 5,000"
	expect_between "$many" 0 5000 "5,000 processes"
	expect_between "$many" 0 $((few * 5 / 4)) "that, against 125% of 50 processes,"
}

run() {
	add_disks 1
	modprobe ext4
	files=$(make_null_disk memory_backed=1)
	mkfs.ext4 -q -E nodiscard,lazy_itable_init=0 "/dev/$files"
	mkdir mnt
	mount "/dev/$files" mnt
	requests
	[[ $KERNEL == 6.12 ]] || return 0
	memory
	intervals
}
