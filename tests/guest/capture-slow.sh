# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="one slow run among ten is marked, in one capture and among ten"
SHARES_BOOT=1
SLOW=1
ICOUNT=1
# The judgement is the CLI's, and the same on any kernel.
KERNELS=(6.12)

DELAY=/sys/bus/pseudo/drivers/scsi_debug/ndelay

# A second of reads: 20 ms each in the seventh run, and otherwise 10 ms.
one_run() {
	local ms=$(($1 == 7 ? 20 : 10))

	wait_until eval "echo ${ms}000000 >$DELAY"
	blklat record -o "run$1.jsonl" "$disk" -- dd if="/dev/$disk" of=/dev/null \
		bs=4k count=$((1000 / ms)) iflag=direct status=none
}

run() {
	disk=$(make_scsi_disk ndelay=10000000 fake_rw=1)
	pause 2
	blklat record -o all.jsonl -i 0.1 "$disk" &
	wait_until test -s all.jsonl
	for number in {1..10}; do
		starts[number]=$EPOCHREALTIME
		one_run "$number"
	done
	kill $!
	wait $!

	read -r count ended length_ms factor < <(blklat report --json all.jsonl |
		jq -r '.captures[0].disks[0].slowdowns | [length, (.[0] |
			(.time | (.[:19] + "Z" | fromdate) + (.[19:26] | "0" + . | tonumber)),
			(.to_ns - .from_ns) / 1e6, .mean_ns / .usual_ns)] | join(" ")')
	expect_eq "$count" 1 "slow stretches"
	read -r earliest latest < <(awk -v OFMT=%.3f \
		"BEGIN { print ${starts[7]} + 0.85, ${starts[8]} + 0.15 }")
	expect_between "$ended" "$earliest" "$latest" "its end"
	expect_between "$length_ms" 850 1250 "its length"
	expect_between "$factor" 1.85 2.1 "its factor"
	expect_exit 0 blklat report -v all.jsonl
	expect_match "$OUT" "$disk  had [0-9]+ slowdowns?, in (9|1[0-2]) of"

	expect_json "$(blklat report --json run{1..10}.jsonl)" \
		'.comparison.runs | map(select(.slow).label)' '["run7"]'
	expect_exit 0 blklat report run{1..10}.jsonl
	expect_match "$OUT" '^run7  is much slower than the rest'
}
