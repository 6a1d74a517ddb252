# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="an idle hour's capture, record's memory, and reading a day's capture"
KERNELS=(6.12)
PACKAGES=(time)
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"
BLKLAT=loaded
DEVICES=(nvme)

DAY=86400

# repeat_intervals CAPTURE COUNT: its header, and its intervals over and over
repeat_intervals() {
	awk -v count="$2" 'NR == 1 { print; next } { line[lines++] = $0 }
		END { for (i = 0; i < count; i++) print line[i % lines] }' "$1"
}

# Two disks, each with 4,000 reads and writes of two sizes a second, their times
# spread over four octaves, and a slow request every second.
busy_capture() {
	head -n 1 "$SRC/tests/captures/v1.jsonl"
	jq -nc 'def times($from; $each): { buckets: [[$from] + [range(125) | $each]],
			sum_ns: ($each * 125 * 300000) };
		def op: { device: [0, 2 | { size: ., bytes: 4096000 } + times(300; 8)],
			queue: times(150; 16), total: times(310; 16) };
		"2026-01-01T00:00:00Z" as $time | { $time, window_ns: 1000000000,
		disks: ["nvme0n1", "sdb" | { name: ., slow: 1, ops: { read: op, write: op } }],
		events: [{ kind: "slow", $time, disk: "sdb", op: "read", device_ns: 60000000 }] }'
}

# The reader is timed on the host, where a day is seconds and not an hour.
prepare() {
	local count

	make -s -C "$SRC" cli
	busy_capture >busy.jsonl
	for count in $((DAY / 4)) $DAY; do
		repeat_intervals busy.jsonl "$count" >long.jsonl
		command time -f "$(stat -c %s long.jsonl) %U %S %M" -a -o reading \
			"$SRC/build/blklat" report --html page.html long.jsonl
	done
	rm long.jsonl
}

check_reading() {
	local bytes user system kib costs=()

	while read -r bytes user system kib; do
		ms=$(((10#${user/./} + 10#${system/./}) * 10))
		costs+=($((ms * 1000000000 / bytes)))
		figure "$ms" "ms of CPU to report $((bytes / 1000000)) MB, in $((kib * 1024 / 1000000)) MB of memory"
		expect_between $((kib * 1024)) 1 100000000 "the reader's memory"
	done <"$SHARE/reading"
	# Were the time quadratic, a byte of the day would cost four times as much.
	expect_between "${costs[1]}" 1 $((costs[0] * 3 / 2)) \
		"ps for a byte of a day, against 150% of one of a quarter,"
	figure "$(stat -c %s "$SHARE/page.html")" "bytes in the day's page"
}

private_kib() {
	awk '/^RssAnon:/ { print $2 }' "/proc/$1/status"
}

# A guest skips idle time, so this hour passes in minutes.
check_idle_hour() {
	add_disks 3
	blklat record -o idle.jsonl -c 3600
	expect_json "$(blklat report --json idle.jsonl)" \
		'.captures[0] | [.intervals, (.window_ns / 6e10 | round), (.disks | length)]' \
		'[3600,60,4]'
	figure "$(stat -c %s idle.jsonl)" "bytes for an idle hour of four disks"
	expect_between "$(stat -c %s idle.jsonl)" 1 1000000 "an idle hour"
}

check_flat_memory() {
	local recorder early late

	blklat set "${disks[0]}" --slow 1us >/dev/null
	# The watcher's memory is not the product's.
	LD_PRELOAD='' blklat record -o busy.jsonl -i 0.1 "${disks[0]}" &
	recorder=$!
	for round in {1..600}; do
		timed-io 20 "${disks[0]}" >/dev/null
		pause 0.5
		((round != 60)) || early=$(private_kib $recorder)
	done
	late=$(private_kib $recorder)
	kill $recorder
	wait $recorder
	figure "$early" "KiB of record's own memory after a tenth of the run"
	figure "$late" "KiB after all $(($(wc -l <busy.jsonl) - 1)) intervals"
	expect_between "$late" 1 $((early + 64)) "record's memory in KiB"
}

run() {
	check_reading
	check_idle_hour
	check_flat_memory
}
