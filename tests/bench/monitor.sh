# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the monitor's instructions a second, with 1 to 2,500 idle disks"
KERNELS=(6.12)
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"
MEMORY=2048

# measure DISKS: set $each
measure() {
	local bare added

	modprobe null_blk nr_devices="$1" hw_queue_depth=16
	bare=$(idle_cost /dev/nullb0)
	load_blklat
	added=$(($(idle_cost /dev/nullb0) - bare))
	expect_json "$(blklat --json)" '[.disks[] | select(.enabled)] | length' "$1"
	unload_blklat
	rmmod null_blk
	each=$((added / $1))
	figure "$added" "a second at idle, disks: $1 ($each each)"
}

run() {
	measure 1
	measure 256
	limit=$((each * 125 / 100))
	measure 2500
	expect_between "$each" 1 "$limit" "one of 2,500, against 125% of one of 256,"
}
