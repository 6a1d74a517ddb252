# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the history's cost an interval, its memory over a week, and a query's cost"
KERNELS=(6.12)
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"
BLKLAT=loaded
TIME_LIMIT=3600

DAY=8640

# The watcher's work is not the product's.
start_recorder() {
	LD_PRELOAD='' blklat record --history "$@" &
	recorder=$!
}

instructions() {
	cut -d ' ' -f 1 "/proc/$recorder/schedstat"
}

# interval_cost READS WHAT: over 30 intervals with that many reads in each
interval_cost() {
	local before

	before=$(instructions) from=$EPOCHSECONDS
	for _ in {1..60}; do
		(($1 == 0)) || timed-reads $(($1 / 2)) "${disks[@]}" >/dev/null
		pause 5
	done
	cost=$((($(instructions) - before) * 10 / (EPOCHSECONDS - from)))
	figure "$cost" "instructions an interval for two $2 disks"
	expect_between "$cost" 1 10000000 "an interval's instructions"
}

# Sixty intervals, as ten minutes have, from each of the last ten seconds.
query_cost() {
	local back start total=0 TIMEFORMAT='%3U %3S' user system

	for back in {1..10}; do
		start=$((EPOCHSECONDS - back - 1))
		{ time LD_PRELOAD='' blklat report week --json --since "$(date -ud @$start +%FT%TZ)" \
			--until "$(date -ud @$start +%FT%T.6Z)" >query.json; } 2>cost
		read -r user system <cost
		total=$((total + 10#${user/./} + 10#${system/./}))
	done
	expect_between "$(jq '.captures[0].intervals' query.json)" 55 62 "a query's intervals"
	cost=$((total / 10))
	figure "$cost" "million instructions to report 60 intervals of $(du -sk week | cut -f 1) KiB"
}

# Its intervals are a thousand times shorter, and each has some reads.
check_week() {
	local early small

	start_recorder -o week -i 0.01 "$slow"
	timed-reads 1000000000 "/dev/$slow" >/dev/null &
	pause $((DAY / 100 / 4))
	query_cost
	small=$cost
	pause $((DAY / 100 * 3 / 4))
	early=$(awk '/^RssAnon:/ { print $2 }' "/proc/$recorder/status")
	pause $((DAY / 100 * 6 + 3))
	late=$(awk '/^RssAnon:/ { print $2 }' "/proc/$recorder/status")
	figure "$early" "KiB of the recorder's own memory after a day's intervals"
	figure "$late" "KiB after a week's"
	expect_between "$late" 1 $((early + 128)) "its memory in KiB"
	query_cost
	expect_between "$cost" 1 $((small * 3 / 2)) "a query, against 150% of the first,"
	expect_between "$(du -sk week | cut -f 1)" 1 32768 "KiB kept"
}

run() {
	add_disks 2
	start_recorder
	pause 15
	interval_cost 0 idle
	interval_cost 1000 busy
	kill $recorder

	slow=$(make_null_disk irqmode=2 completion_nsec=5000000)
	check_week
}
