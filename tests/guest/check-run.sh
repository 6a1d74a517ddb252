DESCRIPTION="stage heat, link errors and a failing disk in the middle of one run"
DEVICES=(nvme)
KERNELS=(6.12)
SLOW=1
# shellcheck source=tests/guest/lib/staging.sh
. "$SRC/tests/guest/lib/staging.sh"

BAD_TLP=0x40

has_lines() {
	local lines

	mapfile lines <"$STAGING.jsonl"
	((${#lines[@]} >= $1))
}

# let_record INTERVALS
let_record() {
	wait_until has_lines $(($(wc -l <"$STAGING.jsonl") + $1))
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

	start_staging faults-in-a-run
	# The drive is read, or it would not be asked for its temperature.
	io-script "/dev/$disk" read=0,100000000 &
	reader=$!
	echo 90000 >temperature
	let_record 2
	expect_exit 1 io-script "/dev/$failing" read=0
	for _ in {1..15}; do
		inject_aer "${PCIE[0]}" $BAD_TLP 0
		pause 0.02
	done
	let_record 2
	remove_null_disk "$failing"
	wait_until grep -q '"mc":90000' "$STAGING.jsonl"
	let_record 3
	echo 40000 >temperature
	kill $reader
	let_record 13
	end_staging
}
