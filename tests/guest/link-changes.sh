# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="notice a link's changes within 2 s, and leave an idle link alone"
ICOUNT=1
MODULES=(nvme)
# With no file behind it the drive answers at once, so skipped time is no hang.
QEMU_ARGS=(-device "pcie-root-port,id=root,chassis=1"
	-device "x3130-upstream,id=up,bus=root"
	-device "xio3130-downstream,id=down,bus=up,chassis=2"
	-blockdev "null-co,node-name=void,read-zeroes=on"
	-device "nvme,serial=nvme,drive=void,bus=down")

reads() {
	echo "$(</sys/module/pci_overlay/parameters/reads)"
}

# reads_while_idle ADDRESS: print how often its config space is read in 3 s
reads_while_idle() {
	overlay "$1" watch
	pause 3
	reads
}

# keep_busy SECONDS
keep_busy() {
	local count

	for ((count = 0; count < $1 * 5; count++)); do
		read -rd '' <"/dev/$disk"
		pause 0.2
	done
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	disk=$(disk_by_serial nvme)
	set_link "$disk" 3 4
	root=${PCIE[0]} port=${PCIE[2]} drive=${PCIE[3]}
	forget_links
	keep_busy 1
	pause 1

	expect_between "$(reads_while_idle "$root")" 1 100 "idle reads of the root port"
	expect_eq "$(reads_while_idle "$port")" 0 "idle reads of the switch"
	expect_eq "$(reads_while_idle "$drive")" 0 "idle reads of the drive"

	unchanged=$EPOCHREALTIME
	retrain "$disk" 1 4
	changed=$EPOCHREALTIME
	keep_busy 3
	expect_eq "$(reads)" 0 "busy reads of the drive"
	expect_within '.events | map(select(.kind == "link"))' "$(blklat events --json)" \
		'.[] | .disk, .where, .from.rate_kts, .to.rate_kts, .to.width' \
		"$disk $drive 8000000 2500000 4" \
		".[].time | (.[:19] + \"Z\" | fromdate) + (\"0\" + .[19:-1] | tonumber) |
			$unchanged < . and . < $changed + 2" true

	retrain "$disk" 3 4
	keep_busy 2
	expect_exit 0 blklat check "$disk"
	expect_match "$OUT" 'link-changed' "a link that has come back"
	expect_no_match "$(blklat check "$disk" -- true)" link-changed "a later window"
	retrain "$disk" 3 2
	keep_busy 2
	retrain "$disk" 3 4
	keep_busy 2
	expect_exit 1 as_user blklat link "$disk" --json --expect gen3
	expect_json "$OUT" '.disks[0].link | .verdict, .cause, .changes' 'unstable retrains 4' \
		'.disks[0].link | [.speed_gts, .width]' "$(lspci_link "$drive")" .expect unmet

	# On a Raspberry Pi, a read below a link that is down aborts the CPU.
	forget_links
	pause 1
	overlay_bits "$root" exp 0x10 $((0x3f0 << 16)) 0
	overlay "$drive" watch
	pause 2
	expect_exit 1 blklat link "$disk"
	expect_match "$OUT" 'down: no answer'
	expect_match "$(blklat events)" '8 GT/s x4 to[[:space:]]+no[[:space:]]+answer'
	keep_busy 2
	expect_exit 0 blklat link "$disk"
	expect_match "$OUT" 'PCIe  unknown' "a disk that works, whatever its port says"
	expect_eq "$(reads)" 0 "reads below a link that seems down"
}
