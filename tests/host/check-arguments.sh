# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="set and check refuse bad options before they look for a disk"

run() {
	for bad in 50 0ms 999ns 2h -1ms fast ''; do
		expect_exit 2 blklat set no-such-disk --slow "$bad"
		expect_match "$ERR" "from 1us to 1h"
	done
	expect_exit 2 blklat set --slow 5ms
	expect_match "$ERR" "name the disk"
	expect_exit 2 blklat set no-such-disk --on --off
	expect_match "$ERR" "not both"
	expect_exit 2 blklat check no-such-disk --load -- true
	expect_match "$ERR" "not both"
	expect_exit 2 blklat check no-such-disk --load --json --markdown
	expect_match "$ERR" "not both"
	for flags in '--write -- true' "--load --pid $$" "--pid $$ -- true"; do
		# shellcheck disable=SC2086 # it is a list of words
		expect_exit 2 blklat check no-such-disk $flags
		expect_match "$ERR" "not both"
	done
	for bad in 0 -1 '1 2' 4294967297 fio ''; do
		expect_exit 2 blklat check no-such-disk --pid "$bad"
		expect_match "$ERR" "number of one process"
	done
	for bad in 0 1ms -1s long ''; do
		expect_exit 2 blklat record -o run.jsonl no-such-disk --for "$bad"
		expect_match "$ERR" "a time from 10ms"
	done
	expect_exit 2 blklat check no-such-disk --pid 2147483647
	expect_match "$ERR" "no process 2147483647"
	expect_exit 2 blklat record --history -o history --pid $$
	expect_match "$ERR" "not both"
	expect_exit 2 blklat check no-such-disk -o run.jsonl
	expect_match "$ERR" "needs --load"
	expect_exit 2 blklat check --write
	expect_match "$ERR" "needs a PATH"
}
