# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="with reporting off, latched bits judge a link's errors; a port that never says active works"
DEVICES=("nvme,port.x-speed=8,port.x-width=1")

STANDING='[(.well[] | select(. == "link errors") | "well"),
	(.unchecked[] | select(.subject == "link errors") | "unknown"),
	(.findings[] | select(.id == "link-errors").severity)][]'

# judged [-- CMD...]: a busy host can add a stall, and so a warning
judged() {
	MAY_EXIT=1 blklat check --json "$disk" "$@" || (($? == 1))
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	disk=$(disk_by_serial nvme)
	pcie_path "$disk"
	port=${PCIE[0]} drive=${PCIE[1]}
	read="dd if=/dev/$disk of=/dev/null bs=4k count=20 iflag=direct status=none"

	# Some releases of QEMU do so by themselves, on this port.
	overlay_bits "$port" exp 0x10 $((1 << 29)) 0
	expect_match "$(lspci -n -vv -s "$port")" 'LLActRep\+.*DLActive-'
	expect_verdict "$disk" 0 ok/drive "$drive"
	expect_match "$(blklat metrics)" 'errors_total[^ ]*"corrected"} 0.*errors_counted[^ ]* 1'

	give_aer "$drive"
	setpci -s "$port" BRIDGE_CONTROL=0:2
	expect_verdict "$disk" 0 ok/drive - .errors.reporting false
	reporting_off "$port"
	expect_json "$(judged)" ".disks[0] | $STANDING" unknown
	expect_json "$(judged -- sh -c "$read")" ".disks[0] | $STANDING" well
	expect_no_match "$(blklat metrics)" 'blklat_link_errors_total\{'

	# At the very end of a run shorter than the module keeps its reading.
	blklat record -o run.jsonl "$disk" -- sh -c \
		"$read; echo $drive aer 10 80 80 >/sys/module/pci_overlay/parameters/command"
	expect_json "$(blklat report --json run.jsonl)" ".captures[0].disks[0] | $STANDING" warning \
		'.captures[0].disks[0].findings[] | select(.id == "link-errors").text |
			test("BadDLLP at the drive")' true
	expect_match "$(blklat metrics)" 'errors_counted[^ ]* 0.*errors_latched[^ ]* 1'
	expect_json "$(judged -- sh -c "$read")" ".disks[0] | $STANDING" unknown \
		'.disks[0].unchecked[] | select(.subject == "link errors").why | capture("\"sudo (?<line>setpci[^\"]*)").line' \
		"setpci -s $drive ECAP_AER+10.l=80"
}
