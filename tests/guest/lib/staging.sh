# shellcheck shell=bash
# Record a staged fault or its near miss, once. The guest vouches for the facts
# in the capture, and the host judges it as it does the one of that name in
# tests/captures/staged, which "make captures" replaces.

# stage NAME DISK SHELL_COMMAND: which must succeed, and leave the disk idle
stage() {
	local before after

	read -ra before <"/sys/block/$2/stat"
	blklat record --names -o "$1.jsonl" "$2" -- sh -ec "$3"
	read -ra after <"/sys/block/$2/stat"
	submit "$1"
	on_host expect_recorded "$1" \
		'.ops | [.read.count, (.read, .write, .discard | .bytes / 512)]' \
		"[$((after[0] - before[0])),$((after[2] - before[2])),$((
			after[6] - before[6])),$((after[13] - before[13]))]"
}

# stage_over NAME TARGET SHELL_COMMAND: the same where a stack over the disks may
# do I/O of its own at any time.
stage_over() {
	blklat record --names -o "$1.jsonl" "$2" -- sh -ec "$3"
	submit "$1"
}

# start_staging NAME [ARGUMENT...]: record in the background, until end_staging
start_staging() {
	STAGING=$1
	blklat record -o "$1.jsonl" "${@:2}" &
	STAGER=$!
	wait_until test -s "$1.jsonl"
}

end_staging() {
	kill "$STAGER"
	wait "$STAGER"
	submit "$STAGING"
}

submit() {
	cat "$1.jsonl" >"$SHARE/$1.jsonl"
	on_host judge_staged "$1"
}

# expect_recorded NAME FILTER EXPECTED: of its first disk
expect_recorded() {
	expect_json "$(blklat report --json "$1.jsonl")" ".captures[0].disks[0] | $2" "$3"
}

judge_staged() {
	# shellcheck source=tests/host/lib/verdicts.sh
	. "$SRC/tests/host/lib/verdicts.sh"
	[[ -z ${KEEP_CAPTURES-} ]] || cp "$1.jsonl" "$SRC/tests/captures/staged"
	judge_capture "$1.jsonl"
}
