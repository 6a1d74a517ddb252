# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="on a disk with slow places, tell a region from a step; healthy loads get no cause"
ICOUNT=1
KERNELS=(6.12)
MODULES=(loop dm-delay)
SLOW=1
TIME_LIMIT=900
# shellcheck source=tests/guest/lib/spells.sh
. "$SRC/tests/guest/lib/spells.sh"

# patchy_disk FROM_MIB TO_MIB: 512 MiB that take 8 ms, and 80 ms in that range
patchy_disk() {
	local under from=$(($1 * 2048)) to=$(($2 * 2048))

	under=/dev/$(make_null_disk)
	dmsetup create --noudevsync "patchy$1" <<-EOF
		0 $from delay $under 0 8
		$from $((to - from)) delay $under $from 80
		$to $((1048576 - to)) delay $under $to 8
	EOF
	dmsetup mknodes
	disk=$(losetup --find --show --partscan --direct-io=on "/dev/mapper/patchy$1")
	disk=${disk#/dev/}
	blklat set "$disk" --on --slow 50ms >/dev/null
}

job() {
	echo "fio --thread --filename=/dev/$disk --direct=1 --ioengine=libaio --time_based" \
		"--norandommap --runtime=12 --output=/dev/null --name=job $*"
}

check_places() {
	patchy_disk 100 116
	addpart "/dev/$disk" 3 2048 500000
	for depth in 1 4; do
		expect_named 'info slow-region: Sectors 2(0[4-9]|1[0-2])[0-9]{3} to 2(29|3[0-7])[0-9]{3}, .* in partition 3' \
			"$disk" "$(job --rw=randread --iodepth=$depth)"
	done
	expect_nothing "a single pass" "$disk" "$(reads 20 bs=256k count=800)"

	patchy_disk 120 500
	expect_named 'info step-down: 256 KiB reads .* after 1(1[5-9]|2[0-5]) MiB.*another offset' \
		"$disk" "$(reads 14 bs=256k); true"
}

check_healthy() {
	disk=$(timed_disk 8 hw_queue_depth=4)
	expect_nothing steady "$disk" "$(job --rw=randread --rate_iops=50)"
	expect_nothing saturated "$disk" "$(job --rw=randwrite --iodepth=64)"
	expect_nothing mixed "$disk" "$(job --rw=randrw --bsrange=4k-512k --iodepth=8)"
	expect_nothing bursty "$disk" \
		"$(job --rw=randrw --bssplit=4k/70:1m/30 --iodepth=16 --thinktime=2s --thinktime_blocks=400)"
	expect_nothing "less demand" "$disk" \
		"$(job --rw=write --bs=64k --runtime=5 --name=less --stonewall --rw=write --bs=64k --rate_iops=20)"
	expect_json "$(blklat check --load --json "$disk")" \
		"[.disks[0].findings[].id | select(test(\"$CAUSES|unexplained\"))]" '[]'
}

run() {
	check_places
	check_healthy
}
