# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="report reads the version 1 capture, compares, and keeps names as text"
PACKAGES=(cmark-gfm)

expect_fits_screen() {
	expect_between "$(wc -L <<<"$OUT")" 1 80 "the widest line"
	expect_no_match "$OUT" $' (\n|$)' "a space at the end of a line"
}

# v1-hist.jsonl is what "blklat hist" said of the same run.
check_version_1() {
	# shellcheck disable=SC2016 # jq's variables
	local differences='(.disks | map(select(.gone | not))) as $disks | .hist |
		[paths(scalars) as $path |
		select(getpath($path) != ($disks | getpath($path))) | $path]'

	expect_json "$(blklat report --json "$V1" |
		jq --slurpfile hist "$SRC/tests/captures/v1-hist.jsonl" \
			'.captures[0] + { $hist }')" \
		'.disks | map(.name)' '["mmcblk0","nvme0n1","sda","sdb"]' \
		'.disks | map(.gone)' '[false,false,true,false]' \
		'.disks | map(.link.type)' '["mmc","pcie","usb","none"]' \
		'.hist | length' 3 \
		"$differences" '[]' \
		'.disks[1].link | [.gen, .verdict, .changes]' '[2,"degraded",1]' \
		'.disks[1].slowdowns | map([.op, .max_bytes, .last - .first])' '[["read",4096,0]]' \
		'.disks[1].temperature.peak_c' 49.85 \
		'.disks[3].findings | map(.id) | index("io-errors") != null' true \
		'.events | map(.kind)' '["stuck","slow","error","link","link","disk"]' \
		'.events[2] | [.disk, .sector, .status]' '["sdb",4660,"critical medium"]' \
		'[.intervals, .start_time, .cut_off]' \
		"[18,$(head -n 1 "$V1" | jq .time),false]"

	expect_exit 0 blklat report -v "$V1"
	expect_fits_screen
	expect_match "$OUT" 'nvme0n1  had 1 slowdown, in 1 of 18 intervals'
	expect_match "$OUT" '\[link-degraded\].*ceiling  500 MB/s.*nvme0n1  device time.*went from 8 GT/s'
	jq -c '.disks = [.disks[]? | select(.name != "sdb")] +
		[{ name: "sdb", stuck: 1, oldest_stuck_ns: 9000000000 }]' "$V1" >hung.jsonl
	expect_match "$(blklat report --markdown hung.jsonl)" \
		'.sda. was gone at the end.*.sdb. error \(stuck\)'
	expect_json "$(blklat report --json --disk /dev/sdb "$V1")" \
		'.captures[0] | [.disks[].name, .events[].disk]' '["sdb","sdb"]'
}

check_comparison() {
	cp "$V1" before.jsonl
	make_slower after.jsonl
	expect_json "$(blklat report --json before.jsonl after.jsonl | jq .comparison)" \
		'.runs | map([.label, .disk])' '[["before","nvme0n1"],["after","nvme0n1"]]' \
		.differs '["kernel"]' \
		'.rows | map(select(.measure == "p50_ns") | [.op, .ratios[1]])[:2]' \
		'[["read",2],["write",1]]'
	expect_exit 0 blklat report before.jsonl after.jsonl
	expect_match "$OUT" '^after  against the first \(read\): .*2\.00x the mean'
	expect_match "$OUT" $'differs:\n  kernel +6\\.12[^ ]+  \\(before\\)\n +6\\.1\\.0  \\(after\\)\nThe same'

	expect_exit 0 blklat report --markdown before.jsonl before.jsonl
	expect_match "$OUT" 'before.jsonl. is before.#2, and covers 21.6 s'

	mkdir {a..j}
	tee {a..j}/run.jsonl <"$V1" >/dev/null
	cp after.jsonl d/run.jsonl
	expect_exit 0 blklat report {a..j}/run.jsonl
	expect_fits_screen
	expect_match "$OUT" '^d/run  is much slower than the rest'
	expect_eq "$(grep -E '^ +./run' <<<"$OUT" | grep -v '[()]' | xargs)" \
		'a/run b/run c/run d/run* e/run f/run g/run h/run i/run j/run' headings
}

render() {
	blklat report --markdown "$@" | cmark-gfm --unsafe -e table -e autolink \
		-e strikethrough
}

check_names_stay_text() {
	local file=$'<i>*a*|`\e[2J.jsonl' html

	make_nasty "$file"
	for others in '' before.jsonl; do
		for form in '' --json --markdown --html=-; do
			expect_exit 0 blklat report $form "$file" $others
			expect_no_match "$OUT" $'\e' "$form output"
		done
		html=$(render "$file" $others)
		expect_eq "$(grep -oE '<[a-z]+' <<<"$html" | sort -u | grep -vE 'strong|pre' | xargs)" \
			'<code <li <p <table <tbody <td <th <thead <tr <ul' "elements"
		expect_match "$html" '<code>&lt;img src=x onerror=alert\(1\)&gt;\\x7c\\x60\*a\*'
	done
	expect_match "$(render before.jsonl after.jsonl | tr -d '\n')" \
		'<td align="left">read p50</td><td[^>]*>[0-9.]+ ms</td><td[^>]*>[0-9.]+ ms \(2\.00x\)</td></tr>'
}

run() {
	# shellcheck source=tests/host/lib/captures.sh
	. "$SRC/tests/host/lib/captures.sh"
	check_version_1
	check_comparison
	check_names_stay_text
}
