# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Run a recorder, read from $disk, and see what its history holds.

# start DIRECTORY [OPTION...]
start() {
	directory=$1
	blklat record --history -i "${EVERY-0.5}" -o "$@" 2>"$1.log" &
	recorder=$!
	wait_until grep -qs window_ns -r "$1"
	pause 2
}

stop() {
	kill "$recorder"
	wait "$recorder"
}

reads() {
	dd if="/dev/${2-$disk}" of=/dev/null bs=4k count="$1" iflag=direct status=none
	pause 1
}

# holds READS GAPS [OPTION...]
holds() {
	expect_exit 0 blklat report --json "$directory" --disk "$disk" "${@:3}"
	expect_json "$OUT" '.captures[0].disks[0] | [.ops.read.count, (.gaps | length)]' "[$1,$2]"
}
