# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="survive many disks that come, are read, and go in mid-request"
SHARES_BOOT=1
DEVICES=(nvme)
SLOW=1
# shellcheck source=tests/guest/lib/load.sh
. "$SRC/tests/guest/lib/load.sh"

CONFIG=/sys/kernel/config/nullb
BATCH=20

power() {
	local disk

	for disk in "${@:2}"; do
		echo "$1" >"$CONFIG/$disk/power"
	done
}

run() {
	local nvme disks=() disk round readers

	nvme=$(disk_by_serial nvme)
	while ((${#disks[@]} < BATCH)); do
		disks+=("$(make_null_disk irqmode=2 completion_nsec=15000000 \
			hw_queue_depth=4)")
	done
	power 0 "${disks[@]}"
	start_load "$nvme"

	for ((round = 0; round < 200 / FEWER / BATCH; round++)); do
		readers=()
		power 1 "${disks[@]}"
		for disk in /sys/block/nullb*; do
			keep_busy "${disk##*/}"
			readers+=($!)
		done
		for disk in /sys/block/nullb*; do
			wait_until has_read "${disk##*/}" 0
		done
		# Queue ids are reused: each must lead to its own, new disk.
		blklat hist --json >"round$round.json"
		power 0 "${disks[@]}"
		wait "${readers[@]}" || true
	done

	stop_load
	expect_within '[., inputs | .disks[] | select(.name | test("nullb"))]' \
		"$(cat round*.json)" 'map(.id) | unique | length' $((200 / FEWER)) \
		'all(.ops.read | .count > 0 and .untimed == 0)' true
	expect_json "$(blklat hist --json)" '.disks[].name' "$nvme"
	expect_counting "$nvme"
}
