# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a report opens with the program's time, of which a slice has its own"

# capture NAME: 4 s of reads, then 6 s on the CPU
capture() {
	jq -nc --arg name "$1" '{blklat_capture: 1, time: "2026-01-31T10:00:00Z",
		buckets: {unit_shift: 3, sub_bits: 5, count: 992}, disks: [{name: "sda"}]},
		(range(1; 11) | {time: (1769853600 + . | todate), window_ns: 1000000000,
		program: {name: $name, samples: 20,
		ns: {(if . <= 4 then "read" else "cpu" end): 1000000000}}})'
}

run() {
	local words='waited for storage for only 40% of 10 s, nearly all in reads'

	capture '<db>' >named.jsonl
	capture '' >plain.jsonl
	expect_json "$(blklat report --json named.jsonl plain.jsonl "$SRC/tests/captures/v1.jsonl")" \
		'.captures[0].program | [.name, .wall_ns, .samples, .bound_by]' \
		'["<db>",10000000000,200,"cpu"]' \
		'.captures[0].program.shares' '{"storage":0.4,"cpu":0.6,"runnable":0,"other":0}' \
		'.captures[0].program.storage' '{"read":0.4,"write":0,"sync":0,"paging":0,"held":0}' \
		'[.captures[1].program.name, .captures[2].program]' '[null,null]'
	expect_json "$(blklat report --json --since 2026-01-31T10:00:01Z \
		--until 2026-01-31T10:00:05Z named.jsonl)" \
		'.captures[0].program | [.samples, .shares.storage, .bound_by]' '[80,0.75,"storage"]'

	expect_match "$(blklat report named.jsonl)" "^<db> $words"
	expect_match "$(blklat report named.jsonl plain.jsonl)" "The program $words"
	expect_match "$(blklat report --markdown named.jsonl)" "^- .<db>. $words"
	umask 022
	blklat report --html named.html named.jsonl
	blklat report --html plain.html plain.jsonl
	expect_match "$(<named.html)" "</h1>.<p><b>[&#a-z0-9;]+</b> $words"
	expect_eq "$(stat -c %a named.html plain.html | xargs)" '600 644' "the pages' modes"
}
