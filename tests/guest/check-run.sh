# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="check -- CMD and report find the same faults in the middle of one run"
DEVICES=(nvme)
KERNELS=(6.12 arm64)

BAD_TLP=0x40
# A busy host adds stalls of its own, and the two readers' windows differ a little.
FAULTS='[.disks[] | select(.enabled) | .name + ":" + (.findings[] |
	select(.severity != "info" and (.id | test("stall|slow") | not)).id)]'

# The drive is read, or it would not be asked for its temperature.
faults_in_the_middle() {
	local reader

	read -r <started
	io-script "/dev/$disk" read=0,100000000 &
	reader=$!
	echo 90000 >temperature
	pause 2
	dd "if=/dev/$failing" of=/dev/null bs=4k count=1 iflag=direct 2>/dev/null || true
	for _ in {1..15}; do
		inject_aer "${PCIE[0]}" $BAD_TLP 0
		pause 0.02
	done
	pause 2
	remove_null_disk "$failing"
	pause 3
	echo 40000 >temperature
	kill $reader
	pause 13
	echo >finished
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	disk=$(disk_by_serial nvme)
	failing=$(make_null_disk badblocks=+0-7)
	set_link "$disk" 3 1
	forget_links
	echo 40000 >temperature
	mount --bind temperature "/sys/block/$disk/device"/hwmon*/temp1_input
	mkfifo started finished
	faults_in_the_middle &

	expect_exit 1 blklat record -o run.jsonl -- \
		blklat check --json -- sh -c 'echo >started; read line <finished'
	expect_json "$OUT" "$FAULTS | sort[]" \
		"$failing:disk-lost $failing:io-errors $disk:link-lapsed $disk:temperature"
	expect_json "$(blklat report --json run.jsonl)" \
		".captures[0] | $FAULTS" "$(jq -c "$FAULTS" <<<"$OUT")"
}
