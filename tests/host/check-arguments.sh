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
	expect_exit 2 blklat check no-such-disk -o run.jsonl
	expect_match "$ERR" "needs --load"
}
