# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016 # jq's variables
DESCRIPTION="report shows a fault that a sum, a long run or another disk could hide"

FINDINGS='[.captures[0].disks[1].findings[] | select(.severity != "info").id]'

# make_capture NAME COUNT SECONDS FILTER: of an SD card and an NVMe drive
# FILTER gets an interval's number, from 1, and gives the disks with news.
make_capture() {
	head -n 1 "$SRC/tests/captures/v1.jsonl" |
		jq -c --argjson count "$2" --argjson seconds "$3" '
		def at($n): 1800000000 + $n * $seconds | todate;
		def reads($name; $count; $bucket):
			((32 + $bucket % 32) * pow(2; ($bucket / 32 | floor) + 2)) as $ns |
			{ $name, ops: { read: { device: [{ size: 0,
				bytes: ($count * 4096), sum_ns: ($count * $ns), min_ns: $ns,
				max_ns: $ns, buckets: [[$bucket, $count]] }] } } };
		def usual: reads("nvme0n1"; 5000; 288);
		.disks[1].link as $link | (.time = at(0) | .disks |= .[:2]),
		(range(1; $count + 1) |
			{ time: at(.), window_ns: ($seconds * 1e9), disks: ['"$4"'] })' \
			>"$1.jsonl"
}

a_hung_disk() {
	make_capture hung 10 1 'reads("mmcblk0"; 5; 448),
		{ name: "nvme0n1", stuck: 4, oldest_stuck_ns: (. * 1e9) }'
	for form in '' --markdown --html=-; do
		expect_match "$(blklat report $form good.jsonl hung.jsonl | tr -s '\n ' ' ')" \
			'nvme0n1[^ ]* has a fault .* in capture 2: 4 requests are stuck'
	done
	expect_no_match "$(blklat report good.jsonl good.jsonl)" fault
	expect_no_match "$(blklat report good.jsonl)" sysfs "a capture, which has no module"
}

# link_errors NAME FROM TO RATE: so many a second, in those seconds of 1000
link_errors() {
	make_capture "$1" 1000 1 "select(. > $2 and . <= $3) | . as \$n |"'
		{ name: "nvme0n1", link: ($link | .window_ns = 1000000000 | .pcie.hops[0] +=
			{ errors: { corrected: (($n - '"$2) * $4"') },
			  rise: { corrected: '"$4"' } }) }'
}

a_burst_of_link_errors() {
	link_errors burst 500 503 100
	expect_json "$(blklat report --json burst.jsonl)" "$FINDINGS" '["link-lapsed"]'
	expect_json "$(blklat report --json --disk nvme0n1 burst.jsonl good.jsonl)" \
		'.comparison.runs | map(.verdict)' '["unstable","ok"]'
	link_errors first 0 1 2
	expect_json "$(blklat report --json first.jsonl)" "$FINDINGS" '[]'
	link_errors trickle 500 503 1
	expect_json "$(blklat report --json trickle.jsonl)" \
		'.captures[0].disks[1].findings[] | [.severity, .text]' \
		'["info","The link has had 3 corrected errors in 16.7 min."]'
}

a_disk_that_goes() {
	make_capture lost 10 1 'if . < 10 then usual else { name: "nvme0n1", gone: true } end'
	expect_json "$(blklat report --json lost.jsonl good.jsonl)" \
		"$FINDINGS" '["disk-lost"]' \
		'.comparison.runs | map(.verdict)' '["down","ok"]'
	make_capture unloaded 10 1 'select(. == 10) | { name: ("mmcblk0", "nvme0n1"), gone: true }'
	expect_json "$(blklat report --json unloaded.jsonl)" "$FINDINGS" '[]'
}

an_early_error_in_a_long_run() {
	make_capture soak 48 3600 'select(. == 1) |
		usual + { last_error_time: at(1) } | .ops.read.errors = 5'
	expect_json "$(blklat report --json soak.jsonl)" "$FINDINGS" '["io-errors"]'
}

a_run_that_crawls() {
	local others=(good.jsonl good.jsonl good.jsonl good.jsonl)

	make_capture crawl 10 1 'reads("nvme0n1"; 1; 704)'
	expect_match "$(blklat report "${others[@]}" crawl.jsonl)" '^crawl#5  is much slower'
	make_capture idle 10 1 empty
	expect_no_match "$(blklat report "${others[@]}" idle.jsonl)" 'None of'
	expect_match "$(blklat report "${others[@]}" good.jsonl)" '^None of the 5 runs'
}

a_slow_interval_of_ten_minutes() {
	make_capture long 12 600 'reads("nvme0n1"; 3000000; if . == 6 then 320 else 288 end)'
	expect_json "$(blklat report --json long.jsonl)" \
		'.captures[0].disks[1].slowdowns | map(.first)' '[5]'
}

a_link_that_falls_at_the_end() {
	make_capture fell 10 1 'if . < 10 then usual else { name: "nvme0n1",
		link: ($link | .pcie.hops[0][("above", "below")].lnksta -= 2) } end'
	expect_json "$(blklat report --json good.jsonl fell.jsonl)" \
		'.comparison.rows[] | select(.measure == "ceiling_share").values | .[0] == .[1]' \
		true
}

run() {
	make_capture good 10 1 usual
	a_hung_disk
	a_burst_of_link_errors
	a_disk_that_goes
	an_early_error_in_a_long_run
	a_run_that_crawls
	a_slow_interval_of_ten_minutes
	a_link_that_falls_at_the_end
}
