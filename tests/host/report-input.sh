# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="report reads a capture however it was saved, and explains what it cannot"

report_of_input() {
	blklat report --json - | jq -cS 'del(.captures[].file)' | cksum
}

# reads_the_same WHAT: as the clean capture, given on standard input
reads_the_same() {
	expect_eq "$(report_of_input 2>&1)" "$clean" "$1"
}

# refused MESSAGE_ERE: for the capture on standard input, saved as "bad"
refused() {
	cat >bad
	expect_exit 2 blklat report bad
	expect_match "${ERR//$'\n'/ }" "^blklat: bad, $1"
	expect_eq "$OUT" '' output
}

# with_line NUMBER TEXT: the capture, with that in place of a line
with_line() {
	head -n $(($1 - 1)) "$V1"
	printf '%s\n' "$2"
	tail -n +$(($1 + 1)) "$V1"
}

# damaged MEMBERS CAUSE_ERE
damaged() {
	with_line 3 "{\"time\":\"2026-01-01T00:00:00Z\",\"window_ns\":1,$1}" |
		refused "line 3: a damaged line: $2.*sed 3d FILE"
}

repeat() {
	head -c "$2" /dev/zero | tr '\0' "$1"
}

check_variants() {
	clean=$(report_of_input <"$V1")
	sed 's/$/\r/' "$V1" | reads_the_same CRLF
	sed '1s/^/\xef\xbb\xbf/' "$V1" | reads_the_same BOM
	sed 's/^/\n \t\r\n/' "$V1" | reads_the_same "blank lines"
	head -c -1 "$V1" | reads_the_same "no last newline"
	jq -cS 'walk(if type == "object" then .later = { a: [1.5, "]"] } else . end)' "$V1" |
		reads_the_same "unknown keys, in another order"
	sed -E 's/T14:(13:[0-9.]+)Z/ 19:\1+05:00/g' "$V1" | reads_the_same "another time zone"
	jq -c '.events += [{ kind: "later" }]' "$V1" | reads_the_same "an unknown event"
	sed "2s/^{/{\"deep\":$(repeat '[' 31)$(repeat ']' 31),\"text\":\"\\\\\"$(repeat '[' 99)\",/" "$V1" |
		reads_the_same "nesting at the limit"
	{ cat "$V1" && repeat ' ' $((4 << 20)); } | reads_the_same "a line at the limit"
}

check_cut_off() {
	head -n 12 "$V1" >whole
	{ cat whole && sed -n 13p "$V1" | head -c 50; } >short
	{ cat whole && repeat '\0' 4096; } >zeros
	for file in short zeros; do
		expect_exit 0 blklat report --json $file
		expect_match "$ERR" "^blklat: $file, line 13: cut off"
		expect_json "$OUT" '.captures[0] | [.intervals, .cut_off, .disks]' \
			"$(blklat report --json whole | jq -c '[11, true, .captures[0].disks]')"
	done
	head -n 1 "$V1" >header
	for form in '' --json --markdown --html=-; do
		expect_exit 0 blklat report $form header header
		expect_no_match "$OUT" '[^a-z](nan|inf)[^a-z]' "$form with no interval"
	done
}

check_other_files() {
	refused 'line 1: not a capture: it is empty' </dev/null
	printf 'Device r/s w/s\nsda 1 2\n' | refused 'line 1: not a capture: it is not JSON'
	echo '{"schema":1}' | refused 'line 1: not a capture: it is JSON, but has no'
	gzip <"$V1" | refused 'line 1: not a capture: it is compressed with gzip.*zcat'
	iconv -t UTF-16 "$V1" | refused 'line 1: not a capture: it is UTF-16'
	jq . "$V1" | refused 'line 1: not a capture: it is JSON spread.*jq -c'
	sed '1s/:1,/:2,/' "$V1" | refused 'line 1: a newer format: it is version 2'
	sed '1s/:992/:993/' "$V1" | refused 'line 1: a damaged header: "buckets"'
	cat "$V1" "$V1" | refused 'line 20: a second header'
	expect_exit 2 blklat report nonesuch
	expect_match "$ERR" 'cannot read nonesuch: No such file'
	expect_exit 2 blklat report .
	expect_match "$ERR" 'there is no history in \.'
}

check_damage() {
	local read='"disks":[{"name":"sdb","ops":{"read":{"device":' most=9223372036854775807

	with_line 5 '{"time":"2026-01-01T0' | refused 'line 5: a damaged line: it is not JSON at column 21'
	expect_exit 0 blklat report <(sed 5d bad)
	with_line 5 '[]' | refused 'line 5: a damaged line: it is not a JSON object'
	with_line 5 '{"window_ns":1}' | refused 'line 5: a damaged line: "time" is missing'
	with_line 5 '{"window_ns":1,"time":"noon"}' | refused 'line 5: a damaged line: "time" is not a time'
	damaged '"window_ns":2' 'it is not JSON.*duplicate'
	damaged '"disks":{}' '"disks" has something that is not an array'
	damaged '"disks":[{}]' 'a disk needs a "name"'
	damaged '"disks":[{"name":"sdb"},{"name":"sdb"}]' 'it has sdb twice'
	damaged '"disks":[{"name":"sdb","slow":-1}]' '"slow" has something that is not a whole'
	damaged '"disks":[{"name":"sdb","link":{"type":3}}]' 'the "link" of sdb is malformed'
	damaged "$read"'[{"size":4}]}}}]' '"size" has 4, which is over 3'
	damaged "$read"'[{"buckets":[[991,1,1]]}]}}}]' 'a run of "buckets" goes past'
	damaged "$read"'[{"buckets":[[1,'$most,$most']]}]}}}]' 'the counts add up'
	damaged "\"disks\":[$(seq -s , -f '{"name":"d%g"}' 1021)]" 'there are more than 1024 disks'
}

# From endless input, so only a reader that stops at once can pass.
check_limits() {
	local byte cause

	for cause in 'x longer than 4 MiB' '[ nests deeper than 32'; do
		byte=${cause%% *}
		expect_exit 2 blklat report <(cat "$V1" && tr '\0' "$byte" </dev/zero)
		expect_match "${ERR//$'\n'/ }" "line 20: a damaged line: it (is )?${cause#* }"
	done
}

check_arguments() {
	cp "$V1" one
	expect_exit 2 blklat report --html one "$V1"
	expect_match "$ERR" 'one exists, and is not a page that blklat wrote'
	expect_exit 0 cmp one "$V1"
	expect_exit 0 blklat report --html page one
	expect_exit 0 blklat report --html page one one
	expect_match "$(<page)" '2 captures compared'
	cp page kept
	expect_exit 2 bash -c 'ulimit -f 1; trap "" XFSZ; exec blklat report --html page one'
	expect_exit 0 cmp page kept
	expect_exit 2 blklat report --html /dev/full one
	expect_match "$ERR" 'cannot write /dev/full: No space'
	expect_exit 2 blklat report --disk sdz one
	expect_match "$ERR" 'one has no disk called sdz'
	expect_exit 2 blklat report --json --markdown one
	expect_exit 2 blklat report - -
	expect_exit 2 blklat report
	expect_exit 2 blklat record -c 1
	expect_match "$ERR" 'name the file to write with -o FILE'
}

run() {
	# shellcheck source=tests/host/lib/captures.sh
	. "$SRC/tests/host/lib/captures.sh"
	check_variants
	check_cut_off
	check_other_files
	check_damage
	check_limits
	check_arguments
}
