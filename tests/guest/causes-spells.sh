# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name crowding, a step down and a slow region, and not their near misses"
ICOUNT=1
# The judgement is the CLI's, and the same on any kernel.
KERNELS=(6.12)
# shellcheck source=tests/guest/lib/spells.sh
. "$SRC/tests/guest/lib/spells.sh"

check_crowding() {
	local beside

	beside="$(reads 9 bs=4k) & sleep 3; $(writes 3 bs=4M); wait"
	expect_nothing "a writer that the disk has room for" "$disk" "$beside"
	echo 2 >"/sys/block/$disk/device/queue_depth"
	expect_named 'info crowded: 4 KiB reads went from 20.. ms .* writes by dd \(pid [0-9]+\) took the disk.*IOWriteBandwidthMax' \
		"$disk" "$beside"
}

check_step() {
	expect_named 'info step-down: 256 KiB writes went from 1[23].. MB/s to 6... MB/s .* after (3[6-9]|4[0-3])[.0-9]* MiB.*write cache' \
		"$disk" "$(writes 9 bs=256k count=160); $(set_delay 40); $(writes 5 bs=256k); true"
	expect_nothing "a dip that ends" "$disk" \
		"$(set_delay 20); $(writes 3 bs=256k); $(set_delay 40); $(writes 4 bs=256k); $(set_delay 20); $(writes 3 bs=256k); true"
	expect_match "$(blklat report run.jsonl | tr -s ' \n' ' ')" 'from 20.. ms to (39|40).. ms.*\[unexplained\].*blklat set'
}

# pass MIB: a shell command that reads 24 MiB, the two from MIB on slowly
pass() {
	echo "$(set_delay 5); $(reads 9 bs=256k count=$((4 * $1)))
		$(set_delay 80); $(reads 9 bs=256k skip=$((4 * $1)) count=8)
		$(set_delay 5); $(reads 9 bs=256k skip=$((4 * $1 + 8)) count=$((88 - 4 * $1)))"
}

check_region() {
	expect_json "$(blklat check --json "$disk" -- sh -c "$(pass 8); $(pass 8)")" \
		'.disks[0].unchecked[] | select(.subject == "slow regions").why | test("--slow")' true
	blklat set "$disk" --slow 50ms
	# The log's rate limit may cost a few of the 24 reads, and so one at an edge.
	expect_named 'info slow-region: Sectors (16384|16896) to (19967|20479), [.0-9]+ MiB, were .* 2[1-4] reads there took 80.. ms' \
		"$disk" "$(pass 8); $(pass 8); $(pass 8)"
	expect_nothing "slow somewhere else each time" "$disk" "$(pass 2); $(pass 10); $(pass 18)"
}

run() {
	disk=$(make_scsi_disk ndelay=20000000 fake_rw=1 virtual_gb=4)
	pause 2
	check_crowding
	check_step
	check_region
	expect_match "$(blklat check "$disk" | tr -s ' \n' ' ')" 'causes need a run: "sudo blklat check -- sleep 30"'
}
