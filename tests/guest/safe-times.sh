# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="--since takes a time of day where a long has 32 bits, and after 2038"
KERNELS=(armhf)

run() {
	local capture=$SRC/tests/captures/v1.jsonl

	export TZ=UTC
	expect_exit 0 blklat report --json "$capture" --since 14:13:23
	expect_json "$OUT" '.captures[0].start_time[11:18]' 14:13:2
	expect_exit 2 blklat report "$capture" --since 2040-01-01
	expect_match "$ERR" '2040-01-01 00:00:00 is in the future'
}
