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

# sum_of FILE AWK_PATTERN FIELD: over the recorder, its writer and its reader
sum_of() {
	local pid files=()

	for pid in "$recorder" $(<"/proc/$recorder/task/$recorder/children"); do
		files+=("/proc/$pid/$1")
	done
	awk "$2 { sum += \$$3 } END { printf \"%.0f\n\", sum }" "${files[@]}"
}

instructions() {
	sum_of schedstat 1 1
}

# interval_cost READS WHAT: over 15 intervals with that many reads in each
interval_cost() {
	local before

	before=$(instructions) from=$EPOCHSECONDS
	for _ in {1..30}; do
		(($1 == 0)) || timed-io $(($1 / 2)) "${disks[@]}" >/dev/null
		pause 5
	done
	cost=$((($(instructions) - before) * 10 / (EPOCHSECONDS - from)))
	figure "$cost" "instructions an interval for two $2 disks"
	expect_between "$cost" 1 10000000 "an interval's instructions"
}

# Sixty intervals, as ten minutes have, from each of its last ten seconds.
query_cost() {
	local back start total=0 TIMEFORMAT='%3U %3S' user system

	for back in {1..10}; do
		start=$((ended - back - 2))
		{ time LD_PRELOAD='' blklat report week --json --since "$(date -ud @$start +%FT%TZ)" \
			--until "$(date -ud @$start +%FT%T.6Z)" >query.json; } 2>cost
		read -r user system <cost
		total=$((total + 10#${user/./} + 10#${system/./}))
	done
	expect_between "$(jq '.captures[0].intervals' query.json)" 55 62 "a query's intervals"
	cost=$((total / 10))
	figure "$cost" "million instructions to report 60 intervals of $(du -sk week | cut -f 1) KiB"
}

private_kib() {
	sum_of status '/^Rss(Anon|Shmem):/' 2
}

# Intervals are a thousand times shorter, and about one in ten has reads.
pass_days() {
	local until=$((EPOCHSECONDS + $1 * DAY / 100 + 1))

	while ((EPOCHSECONDS < until)); do
		timed-io 20 "$slow" >/dev/null
		pause 0.9
	done
}

check_week() {
	local early small oldest

	start_recorder -o week -i 0.01 --keep 1M "$slow"
	pass_days 1
	early=$(private_kib)
	pass_days 6
	figure "$early" "KiB of the recorder's own memory after a day's intervals"
	figure "$(private_kib)" "KiB after a week's"
	expect_between "$(private_kib)" 1 $((early + 128)) "its memory in KiB"
	kill $recorder
	wait $recorder
	ended=$EPOCHSECONDS
	expect_between "$(du -sk week | cut -f 1)" 512 1024 "KiB kept"

	query_cost
	small=$cost
	oldest=$(find week -name 'history-*' | sort | head -n 1)
	# Of a boot long ago, since a query also reads the hours around it.
	for uptime in {100..350}; do
		cp "$oldest" "week/history-0000000000-00000000-1000+$uptime.jsonl"
	done
	query_cost
	expect_between "$cost" 1 $((small * 3 / 2)) "a query, against 150% of the first,"
}

run() {
	add_disks 2
	start_recorder
	pause 15
	interval_cost 0 idle
	interval_cost 1000 busy
	kill $recorder

	slow=/dev/$(make_null_disk irqmode=2 completion_nsec=5000000)
	check_week
}
