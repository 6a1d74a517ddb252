# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Judge a command both live and from its capture, and stage cgroups for it.

CGROUPS=/sys/fs/cgroup
CAUSES='held-above|queue-settings|drive-health'

# timed_disk MILLISECONDS [ATTRIBUTE=VALUE...]
timed_disk() {
	make_null_disk irqmode=2 completion_nsec="${1}000000" "${@:2}"
}

# make_cgroup NAME [DISK LIMIT]
make_cgroup() {
	[[ -e $CGROUPS/cgroup.procs ]] || mount -t cgroup2 none $CGROUPS
	echo +io +memory >$CGROUPS/cgroup.subtree_control
	mkdir -p "$CGROUPS/$1"
	(($# == 1)) || echo "$(<"/sys/block/$2/dev") $3" >"$CGROUPS/$1/io.max"
}

# inside CGROUP: the start of a shell command that runs in it
inside() {
	echo "echo 0 >$CGROUPS/$1/cgroup.procs; exec"
}

# judged DISK SHELL_COMMAND: leave the causes in $LIVE, and the capture in run.jsonl
judged() {
	# shellcheck disable=SC2016 # jq's variable
	local causes='[.disks[0].findings[] | select(.id | test($ids))
		| "\(.severity) \(.id): \(.text) \(.advice)"] | "[" + join("\n") + "]"'

	MAY_EXIT=1 blklat record --names --force -o run.jsonl "$1" -- \
		blklat check --json "$1" -- sh -c "$2" >live.json || true
	MAY_EXIT=1 blklat report --json run.jsonl >report.json || true
	LIVE=$(jq -r --arg ids "$CAUSES" "$causes" live.json)
	REPLAYED=$(jq -r --arg ids "$CAUSES" ".captures[0] | $causes" report.json)
}

# expect_named ERE DISK SHELL_COMMAND: as the one cause
expect_named() {
	judged "$2" "$3"
	expect_match "$LIVE" "^\[$1" live
	expect_match "$REPLAYED" "^\[$1" "from the capture"
	expect_no_match "$LIVE$REPLAYED" $'\n' "a second cause"
}

# expect_nothing WHAT DISK SHELL_COMMAND
expect_nothing() {
	judged "$2" "$3"
	expect_eq "$LIVE$REPLAYED" '[][]' "$1"
}
