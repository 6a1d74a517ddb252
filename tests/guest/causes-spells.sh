# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name crowding, a step down and a slow region, and not their near misses"
SHARES_BOOT=1
ICOUNT=1
SLOW=1
# The judgement is the CLI's, and the same on any kernel.
KERNELS=(6.12)
# shellcheck source=tests/guest/lib/spells.sh
. "$SRC/tests/guest/lib/spells.sh"

check_crowding() {
	local beside

	beside="$(reads 9 bs=4k) & sleep 3; $(writes 3 bs=4M); wait \$!"
	stage large-writer-with-room "$disk" "$beside"
	echo 2 >"/sys/block/$disk/device/queue_depth"
	stage large-writer "$disk" "$beside"
}

check_step() {
	stage step-down "$disk" "$(writes 9 bs=256k count=160); $(set_delay 40); $(writes 5 bs=256k)"
	stage dip "$disk" \
		"$(set_delay 20); $(writes 3 bs=256k); $(set_delay 40); $(writes 4 bs=256k); $(set_delay 20); $(writes 3 bs=256k)"
}

check_region() {
	stage region-below-threshold "$disk" "$(pass 8); $(pass 8)"
	blklat set "$disk" --slow 50ms
	stage region "$disk" "$(pass 8); $(pass 8); $(pass 8)"
	stage wandering-region "$disk" "$(pass 2); $(pass 10); $(pass 18)"
}

run() {
	disk=$(make_scsi_disk ndelay=20000000 fake_rw=1 virtual_gb=4)
	pause 2
	check_crowding
	check_step
	check_region
}
