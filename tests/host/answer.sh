# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the default answer is short, its commands can be pasted, and -v has the rest"

STAGED=$SRC/tests/captures/staged

check_lengths() {
	local capture text

	for capture in "$STAGED"/*.jsonl; do
		text=$(blklat report - <"$capture")
		expect_between "$(wc -L <<<"$text")" 1 80 "the columns of ${capture##*/}"
		[[ $capture == */faults-in-a-run.jsonl ]] ||
			expect_between "$(wc -l <<<"$text")" 3 40 "the lines of ${capture##*/}"
		[[ $text != OK* ]] ||
			expect_between "$(sed '/^$/,$d' <<<"$text" | wc -l)" 3 8 "the lines of its healthy disk"
	done
}

check_verdicts() {
	expect_exit 0 blklat report "$STAGED/steady.jsonl"
	expect_match "$OUT" '^OK    nullb4: no problem found in [0-9]+ requests.* p50 .* p99 .*-v lists them'
	expect_no_match "$OUT" 'passed  |skipped [a-z]'
	expect_match "$(blklat report -v "$STAGED/steady.jsonl")" 'passed  .*skipped link.*p99\.99'

	expect_match "$(blklat report "$STAGED/new-drive.jsonl")" '^IDLE  nvme0n1: not judged'
	expect_match "$(blklat report "$STAGED/step-down.jsonl")" '^SLOW  .*\[step-down\].* try  '
	expect_match "$(blklat report "$STAGED/timeout.jsonl")" '^FAIL  .*\[timeouts\]'
}

# pasted FILE: the arguments that a shell gives sudo, if the answer's command is pasted
pasted() {
	blklat report "$1" | sed -nE '/^ {14}(sudo|echo) /,/[^\\]$/p' |
		cat <(echo 'sudo() { printf "<%s>" "$@"; }') - | bash
}

check_commands() {
	expect_match "$(pasted "$STAGED/region.jsonl")" \
		'^<dd><if=/dev/[a-z0-9]+><of=/dev/null><iflag=direct><bs=4K><skip=[0-9]+><count=[0-9]+>$'
	sed "s/nullb0/a b';echo c/g" "$STAGED/max-sectors.jsonl" >odd.jsonl
	expect_eq "$(pasted odd.jsonl)" "<tee></sys/block/a b';echo c/queue/max_sectors_kb>"
}

# Each bar against its count, and the counts against the capture's own.
check_bars() {
	local rows

	rows=$(LC_ALL=C blklat report "$STAGED/region.jsonl" | awk '$2 == "-" && $4 ~ /^[0-9]+$/ { print $4, $5 }')
	expect_eq "$(awk '{ sum += $1 } END { print sum }' <<<"$rows")" \
		"$(jq -s '[.[].disks[]?.ops.read.device[]?.buckets[][1:][]] | add' "$STAGED/region.jsonl")"
	expect_eq "$(sort -rn <<<"$rows" | awk 'NR == 1 { cell = $1 / length($2) }
		$1 && !length($2) || (length($2) - $1 / cell) ^ 2 > 1')" '' "bars that are not in proportion"
}

# Its requests take 25 ms in the device, and over a second in all.
check_total_time() {
	local capture=$STAGED/long-queue.jsonl

	expect_match "$(blklat report "$capture")" 'reads   p50 1\... s, .*, 2% of it in the device'
	expect_match "$(blklat report -v "$capture")" 'total time over .* - 2\.15s .*in the device: reads 2%'
	expect_match "$(blklat report --html - "$capture")" \
		'\[queued\].*read: total time, 2% of it in the device.*total time by percentile.*<table'
	expect_match "$(blklat report --html - "$STAGED/steady.jsonl")" 'OK.*: device time.*<table'
}

check_owners() {
	local capture=$STAGED/deep-reader.jsonl

	expect_json "$(blklat report --json "$capture")" \
		'.captures[0].disks[0].owners | map(select(.kind == "process").share) | add * 100 | round' 100 \
		'.captures[0].disks[0].owners | map(select(.kind == "process").written) | unique' '[0]'
	expect_match "$(blklat report "$capture")" \
		' by +[0-9]+% +(dd|fio) \(pid [0-9]+\): read .* [0-9]+% +(dd|fio) \(pid'
	expect_match "$(blklat report "$STAGED/steady.jsonl")" ' by      100% fio \(pid' "a healthy disk"
	expect_match "$(blklat report --markdown "$capture")" '- .dd \(pid [0-9]+\) on sda. had [0-9]+%'
	expect_match "$(blklat report --html - "$capture")" '"owners".*"layer f0" d="M.*"layer f1" d="M'
}

run() {
	check_lengths
	check_verdicts
	check_commands
	check_bars
	check_total_time
	check_owners
}
