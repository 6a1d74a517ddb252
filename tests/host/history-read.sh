# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="report slices a capture, and reads a history through reboots and damage"

# 2021-10-31 00:00 UTC. An hour later Berlin's clocks went from 03:00 to 02:00.
T0=1635638400

# capture FROM COUNT: intervals of a minute, each with one read, from T0 + FROM
capture() {
	head -n 1 "$V1" | jq -c --argjson from $((T0 + $1)) --argjson count "$2" '
		.time = ($from | todate) | .disks |= map(select(.name == "nvme0n1")) | .,
		(range($count) | { time: ($from + 60 * . + 60 | todate), window_ns: 60000000000,
		disks: [{ name: "nvme0n1", ops: { read: { device: [{ buckets: [[500, 1]] }] } } }] })'
}

# part DIRECTORY NUMBER BOOT BOOTED UPTIME COUNT: BOOTED is from T0, by its clock
part() {
	mkdir -p "$1"
	PART=$(printf '%s/history-%010d-%08x-%d000+%d.jsonl' "$1" "$2" "$3" $((T0 + $4)) $(($5 * 1000)))
	capture $(($4 + $5)) "$6" >"$PART"
}

# has_reads COUNT ARGUMENT...
has_reads() {
	expect_exit 0 blklat report --json "${@:2}"
	expect_json "$OUT" '.captures[0].disks[0].ops.read.count' "$1"
}

# refused ERE ARGUMENT...
refused() {
	expect_exit 2 blklat report "${@:2}"
	expect_match "${ERR//$'\n'/ }" "$1"
}

check_times() {
	local range='from 2021-10-30 23:00:00 to 2021-10-31 03:00:00'

	capture -3600 240 >night
	has_reads 30 night --since 01:00 --until 01:30
	expect_eq "$ERR" ''
	expect_json "$OUT" '.captures[0] | [.start_time, .window_ns / 6e10]' \
		'["2021-10-31T01:00:00.000000Z",30]'
	has_reads 20 night --since 23:50 --until 00:10
	has_reads 2 night --since 01:00:59 --until 01:01:01
	has_reads 180 night --since 2021-10-31
	has_reads 60 night --until '2021-10-31 00:00'
	has_reads 10 night --since 22:30 --until 23:10
	expect_match "${ERR//$'\n'/ }" "only a part.*$range"
	refused "nothing is kept.*$range" night --since 90m
	refused "in the future.*$range" night --since 2037-01-01
	refused 'not later' night --since 01:00 --until 01:00
	for time in '' 3 24:00 2021-02-30 '13:00 pm' +5m 1h30 9999-01-01; do
		refused 'is not a time' night --since "$time"
	done
	refused 'is ambiguous.*2026-12-31' night --since 31-12-26
	has_reads 60 night --since 1am --until '2021-10-31T02:00:00'

	capture $(($(date -d 'yesterday 23:00' +%s) - T0)) 30 >late
	has_reads 5 late --since 'yesterday 23:20' --until 23:25
}

check_daylight_saving() {
	local -x TZ=CET-1CEST,M3.5.0,M10.5.0/3

	refused 'ambiguous.*from 2021-10-31 01:00:00 to 2021-10-31 04:00:00' night --since 02:30
	has_reads 150 night --since 2021-10-31T02:30:00+02:00
	has_reads 90 night --since 2021-10-31T02:30:00+01:00
	has_reads 180 night --since 01:30 --until 03:30
	refused 'did not occur' night --since '2021-03-28 02:30'
}

# In this capture sdb failed a read at 14:13:17.5, after nvme0n1's slow one.
check_no_leaks() {
	local day trouble='[.captures[0] | .events[].kind, (.disks[] | .ops.read.errors, .. |
		objects | .last_error_time?, .last_slow_time?) | select(. and . != 0)]'

	day=$(head -n 1 "$V1" | jq -r '.time[:10]')
	expect_match "$(blklat report --json "$V1" --since 14:13:15 | jq -c "$trouble")" \
		"error.*${day}T14:13:17.566"
	expect_json "$(blklat report --json "$V1" --since 14:13:23)" "$trouble" '[]'
	expect_json "$(blklat report --json "$V1" --since 14:00 | jq 'del(.. | .temperature?)')" \
		'[.captures[0].disks[].ops]' \
		"$(blklat report --json "$V1" | jq -c '[.captures[0].disks[].ops]')"
}

check_reboots() {
	part kept 1 1 0 0 10
	part kept 2 1 0 600 10
	part kept 3 2 3000 0 10
	has_reads 30 kept
	expect_json "$OUT" '.captures[0] | [.intervals, .window_ns / 6e10, .disks[0].gaps[][][11:16]]' \
		'[30,60,"00:20","00:50"]'
	expect_json "$OUT" '[paths(objects) | map(strings)] - [["captures","disks","gaps"]] | unique' \
		"$(blklat report --json night | jq -c '[paths(objects) | map(strings)] | unique')"
	for form in '' --markdown --html=-; do
		expect_exit 0 blklat report kept $form
		expect_match "$OUT" 'has a gap from 2021-10-31 00:20:00 to 2021-10-31 00:50:00'
	done
	has_reads 4 kept --since '2021-10-31 00:08' --until 00:12
	refused 'falls in a gap.*from 2021-10-31 00:00:00 to 2021-10-31 01:00:00' \
		kept --since '2021-10-31 00:25' --until 00:30
	has_reads 5 kept --since '2021-10-31 00:25' --until 00:55
	expect_match "$ERR" 'a part of that time falls in a gap'
	has_reads 5 kept --since '2021-10-31 00:55'
	expect_match "$ERR" 'only a part' "with the recorder long dead"

	# With no battery, it starts from a saved time, and is put right later.
	part kept 4 3 3300 0 10
	has_reads 10 kept --since '2021-10-31 00:55' --until 01:00
	expect_match "$(blklat report kept | tr -s '\n ' ' ')" 'the clock went back'
	part kept 5 3 7200 600 10
	has_reads 20 kept --since '2021-10-31 02:00'
	expect_json "$OUT" '.captures[0].disks[0].gaps' '[]'
}

check_damage() {
	part torn 1 1 0 0 10
	truncate -s -20 "$PART"
	part torn 2 1 0 600 10
	sed -i '7s/^/x/' "$PART"
	part torn 3 1 0 1200 10
	: >"$PART"
	part torn 4 1 0 1800 10
	truncate -s +4096 "$PART"
	cp night torn/history-mine.jsonl
	has_reads 24 torn
	expect_match "$ERR" 'history-0000000002.*damaged'
	expect_json "$OUT" '[.captures[0].disks[0].gaps[][][14:16]]' '["09","10","15","30"]'

	mkdir empty
	refused 'no history.*systemctl enable --now blklat-history' empty --since 1h
}

check_many_parts() {
	local first n

	part many 0 1 0 0 1
	first=$(<"$PART")
	for ((n = 1; n < 2100; n++)); do
		printf -v PART 'many/history-%010d-%08x-%d000+0.jsonl' $n $((n + 1)) $T0
		echo "$first" >"$PART"
	done
	for n in 1024 32; do
		(ulimit -n $n && has_reads 2100 many)
	done
}

# Each brief writer outdoes the steady reader, and two boots share an inode.
check_owners() {
	expect_json "$(blklat report --json "$SRC/tests/captures/v1.1-owners.jsonl")" \
		'[.captures[0].disks[0].owners[] | select(.kind == "cgroup" or .name? == "dd").read] | add' \
		"$(jq -s '[.[].disks[]?.owners[]? | select(.kind == "cgroup" or .name == "dd").read] | add' \
			"$SRC/tests/captures/v1.1-owners.jsonl")"
	capture 0 40 | jq -c 'if .window_ns then (input_line_number as $n | .disks[0].owners = [
		{ kind: "process", id: 7, name: "<b>`x", cgroup: "/a", read: 1048576 },
		{ kind: "cgroup", id: 9, cgroup: (if $n < 22 then "/a" else "/b" end), read: 1048576 },
		{ kind: "process", id: (100 + $n), name: "once", written: 4194304 }]) else . end' >named
	expect_json "$(blklat report --json named)" \
		'.captures[0].disks[0].owners | map(select(.read > 0) | .name, .read / 1048576)' \
		'["<b>`x",40,"a",20,"b",20]'
	expect_match "$(blklat report -v named --until 00:10)" \
		'20%  <b>`x \(pid 7, in a\): read 10(.0)? MiB'
	for form in --markdown --html=-; do
		expect_exit 0 blklat report named $form
		expect_match "$OUT" 'pid 7, in a.*read 40'
		expect_no_match "$OUT" '<b>`x'
	done
}

run() {
	# shellcheck source=tests/host/lib/captures.sh
	. "$SRC/tests/host/lib/captures.sh"
	export TZ=UTC
	check_times
	check_daylight_saving
	check_no_leaks
	check_reboots
	check_damage
	check_many_parts
	check_owners
}
