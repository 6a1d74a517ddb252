DESCRIPTION="check -- CMD names each cause live, and a capture has names only if asked"
SHARES_BOOT=last
ICOUNT=1
KERNELS=(6.12)
MODULES=(mmc_block)
# shellcheck source=tests/guest/lib/spells.sh
. "$SRC/tests/guest/lib/spells.sh"

# finds ID CULPRIT_ERE SHELL_COMMAND
finds() {
	expect_exit 0 blklat check --json "$disk" -- sh -ec "$3"
	expect_eq "$ERR" '' "the command's errors"
	expect_json "$OUT" ".disks[0].findings[] | select(.id == \"$1\") |
		[.explained_by, (\"\(.text) \(.advice)\" | test(\"$2\"))]" '[null,true]'
}

slowdowns() {
	disk=$(make_scsi_disk ndelay=20000000 fake_rw=1 virtual_gb=4)
	expect_json "$(blklat check --json "$disk")" \
		'.disks[0].unchecked | any(.why | test("blklat check --for"))' true
	echo 2 >"/sys/block/$disk/device/queue_depth"
	finds crowded 'dd .pid' "$(reads 9 bs=4k) & sleep 3; $(writes 3 bs=4M); wait \$!"
	finds step-down writes "$(writes 9 bs=256k count=160); $(set_delay 40); $(writes 5 bs=256k)"
	blklat set "$disk" --slow 50ms
	finds slow-region '16384|16896' "$(pass 8); $(pass 8); $(pass 8)"
}

limits() {
	local limited

	disk=$(timed_disk 4)
	make_cgroup secret.service "$disk" rbps=2000000
	limited="($(inside secret.service) dd if=/dev/$disk of=/dev/null iflag=direct \
		status=none bs=64k count=130)"
	finds held-above secret.service "$limited"
	blklat record -o plain.jsonl "$disk" -- sh -c "$limited"
	expect_match "$(<plain.jsonl)" '"rbps"'
	expect_no_match "$(<plain.jsonl)" 'secret|"dd"|"process"'

	echo 16 >"/sys/block/$disk/queue/max_sectors_kb"
	finds queue-settings max_sectors_kb "$(reads 9 bs=96k count=300)"
}

run() {
	slowdowns
	limits
	modprobe fake_emmc wear=2,3,11
	disk=$(disk_by_serial sd)
	finds drive-health 100% true
}
