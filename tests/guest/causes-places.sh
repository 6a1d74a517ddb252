# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="on a disk with slow places, tell a region from a step; healthy loads get no cause"
ICOUNT=1
KERNELS=(6.12)
MODULES=(loop dm-mod)
SLOW=1
TIME_LIMIT=900
# shellcheck source=tests/guest/lib/spells.sh
. "$SRC/tests/guest/lib/spells.sh"

# patchy_disk FROM_MIB TO_MIB: 512 MiB that take 8 ms, and 80 ms in that range
patchy_disk() {
	local fast slow from=$(($1 * 2048)) to=$(($2 * 2048))

	fast=/dev/$(timed_disk 8 max_sectors=2048) slow=/dev/$(timed_disk 80 max_sectors=2048)
	dmsetup create --noudevsync "patchy$1" <<-EOF
		0 $from linear $fast 0
		$from $((to - from)) linear $slow $from
		$to $((1048576 - to)) linear $fast $to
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
		stage "region-at-depth-$depth" "$disk" "$(job --rw=randread --iodepth=$depth)"
	done
	stage region-passed-once "$disk" "$(reads 20 bs=256k count=800)"

	patchy_disk 120 500
	stage step-down-of-reads "$disk" "$(reads 14 bs=256k)"
}

check_healthy() {
	disk=$(timed_disk 8 hw_queue_depth=4)
	stage steady "$disk" "$(job --rw=randread --rate_iops=50)"
	stage saturated "$disk" "$(job --rw=randwrite --iodepth=64)"
	stage mixed "$disk" "$(job --rw=randrw --bsrange=4k-512k --iodepth=8)"
	stage bursty "$disk" \
		"$(job --rw=randrw --bssplit=4k/70:1m/30 --iodepth=16 --thinktime=2s --thinktime_blocks=400)"
	stage less-demand "$disk" \
		"$(job --rw=write --bs=64k --runtime=5 --name=less --stonewall --rw=write --bs=64k --rate_iops=20)"
	expect_calm_load "$disk"
}

run() {
	check_places
	check_healthy
}
