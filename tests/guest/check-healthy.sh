# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a healthy disk, idle or saturated, raises no warning"
SHARES_BOOT=1
ICOUNT=1
SLOW=1
KERNELS=(6.12)
# shellcheck source=tests/guest/lib/staging.sh
. "$SRC/tests/guest/lib/staging.sh"

SEVERITIES='[.disks[0].findings[].severity] | unique'

run() {
	disk=$(make_null_disk irqmode=2 completion_nsec=25000000 hw_queue_depth=4)
	empty=$(make_null_disk size=0)
	expect_exit 0 blklat check -v "$disk" -- true
	expect_match "$OUT" "IDLE  $disk: not judged: no I/O.*passed .*skipped .*no I/O yet"
	expect_exit 0 blklat check

	# Each request waits for well over a second, behind 250 others.
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	echo 256 >"/sys/block/$disk/queue/nr_requests"
	stage long-queue "$disk" "fio --name=deep --rw=randread --filename=/dev/$disk \
		--direct=1 --ioengine=libaio --iodepth=256 --number_ios=1000"

	# With no disk named, one that holds nothing is passed over.
	expect_exit 0 blklat check --load --json
	expect_json "$OUT" '.disks[].name' "$disk" \
		"$SEVERITIES - [\"info\"]" '[]' \
		'.disks[0].load.random.iops | round' 40 \
		'.disks[0].load.random.percentiles_ns["50"] / 1e6 | round' 25
	expect_exit 2 blklat check --load "$empty"
	expect_match "$ERR" "cannot read $empty"

	blklat set "$disk" --off
	expect_exit 2 blklat check "$disk"
	expect_match "$OUT" "$disk: not checked: it is switched off.*set $disk --on"
	expect_match "$(blklat events "$disk" | tail -n 2)" "$disk is switched off"
	expect_exit 2 blklat check --load "$disk"
	expect_match "$ERR" "set $disk --on"
	expect_exit 2 blklat check -- no-such-program
	expect_match "$ERR" "cannot run no-such-program"
}
