# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="know a drive that drops off and returns, under any name, and keep its errors"
# Throttled, so that a reader always has a request in the drive to lose.
DEVICES=("uas,drive.throttling.iops-read=50" nvme sd)

LOST='.disks[0].findings[] | select(.id == "disk-lost")'
ERRORS='[.disks[0].ops[].errors] | add'

unplug() {
	qemu_monitor "qom-set uas attached false"
	wait_until test ! -e "/sys/block/$disk"
}

plug() {
	qemu_monitor "qom-set uas attached true"
	disk=$(disk_by_serial uas)
}

unplug_while_read() {
	local reader reads

	reads=$(disk_stat "$disk" reads)
	io-script "/dev/$disk" read=0,100000000 2>/dev/null &
	reader=$!
	wait_until has_read "$disk" $((reads + 20))
	unplug
	wait $reader || true
}

# rebind SERIAL PATH: of the device, from the disk's directory
rebind() {
	local device driver

	device=$(realpath "/sys/block/$(disk_by_serial "$1")/$2")
	driver=$(realpath "$device/driver")
	echo "${device##*/}" >"$driver/unbind"
	echo "${device##*/}" >"$driver/bind"
}

one_clean_replug() {
	local json

	rebind "$1" "$2"
	json=$(MAY_EXIT=1 blklat check --json "$(disk_by_serial "$1")") || true
	expect_json "$json" '.disks[0].trouble | [.drops, .resets]' '[1,0]' \
		"$LOST | .severity" info
}

# A disk that the kernel deletes and finds again is the same; a new one is not.
rescanned() {
	local host

	disk=$(make_scsi_disk)
	host=$(realpath "/sys/block/$disk/device/../..")
	echo 1 >"/sys/block/$disk/device/delete"
	echo '- - -' >"$host/scsi_host/${host##*/}/scan"
	wait_until first_disk "/sys/block/$disk" >/dev/null
	expect_json "$(blklat hist --json "$disk")" .disks[0].trouble.drops 1
	remove_scsi_disks
	expect_json "$(blklat hist --json "$(make_scsi_disk)")" .disks[0].trouble.drops 0
}

run() {
	local recorder watcher first failed

	one_clean_replug nvme device/device
	one_clean_replug sd device

	disk=$(disk_by_serial uas) first=$disk
	blklat record -o drops.jsonl "$disk" &
	recorder=$!
	wait_until test -s drops.jsonl
	unplug_while_read
	expect_exit 1 as_user blklat check
	expect_match "$(tr -s '\n ' ' ' <<<"$OUT")" 'while in use, and has not returned'
	plug
	blklat hist "$disk" -- sh -c 'touch began; until [ -e ended ]; do sleep .1; done' >hist.txt 2>&1 &
	watcher=$!
	wait_until test -e began
	unplug_while_read
	touch ended
	wait "$watcher"
	expect_no_match "$(<hist.txt)" 'no I/O'
	plug
	# Held open, it keeps its name from the next disk.
	exec 7<"/dev/$disk"
	unplug_while_read
	plug
	exec 7<&-
	expect_no_match "$disk" "^$first\$" "its new name"
	kill $recorder
	wait $recorder

	# Each reader failed once. The kernel logs no error of a disk that is dead.
	failed=$(blklat hist --json "$disk" | jq "$ERRORS")
	expect_between "$failed" "$(dmesg | grep -cE 'error, dev sd[a-z], sector' || true)" 3 errors
	expect_between "$failed" 1 3 errors
	expect_exit 1 as_user blklat check --json "$disk"
	expect_json "$OUT" "$LOST | .severity" error "$ERRORS" "$failed" \
		'.disks[0].findings[] | select(.id == "io-errors").explained_by' disk-lost \
		"$LOST | .text | test(\"3 times, the latest .* called $first\")" true
	expect_match "$(blklat)" "FAIL +$disk: .*The disk went away 3 times"
	expect_match "$(blklat metrics)" "blklat_drops_total\{device=\"$disk\"\} 3"
	expect_within '.captures[0]' "$(blklat report --json drops.jsonl)" \
		'.disks[].name' "$disk" .disks[0].trouble.drops 3 "$ERRORS" "$failed"
	expect_match "$(blklat report drops.jsonl drops.jsonl | grep ^errors)" "^errors +$failed +$failed"
	expect_json "$(blklat report --json drops.jsonl)" \
		'.captures[0].disks[0].findings | map(.id) | contains(["disk-lost", "io-errors"])' true
	rescanned
}
