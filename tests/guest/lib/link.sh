# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Give a guest's PCIe links states that QEMU lacks, through pci_overlay. Source
# it from run(). The module keeps a reading for a second, and takes three
# changes for an unstable link: "forget_links" clears both.

# overlay ADDRESS COMMAND...: see tests/rig/modules/pci_overlay.c
overlay() {
	[[ -d /sys/module/pci_overlay ]] || modprobe pci_overlay
	echo "$*" >/sys/module/pci_overlay/parameters/command
}

# overlay_bits ADDRESS exp|aer|ext OFFSET MASK VALUE: numbers as bash writes them
overlay_bits() {
	local numbers

	printf -v numbers '%x %x %x' "$3" "$4" "$5"
	overlay "$1" "$2" "$numbers"
}

# pcie_path DISK: set PCIE to its addresses, from the root port to the drive
pcie_path() {
	local steps step

	PCIE=()
	IFS=/ read -ra steps <<<"$(cd -P "/sys/block/$1" && echo "$PWD")"
	for step in "${steps[@]}"; do
		[[ ! $step =~ ^[0-9a-f]+:..:..\..$ ]] || PCIE+=("$step")
	done
}

# can_do ADDRESS GEN WIDTH: LnkCap, and the speeds that LnkCap2 lists
can_do() {
	overlay_bits "$1" exp 0x0c 0x3ff $(($2 | $3 << 4))
	overlay_bits "$1" exp 0x2c 0xfe $(((1 << $2) - 1 << 1))
}

# aims_for ADDRESS GEN: LnkCtl2's target
aims_for() {
	overlay_bits "$1" exp 0x30 0xf "$2"
}

# trained PORT DEVICE GEN WIDTH: LnkSta, and equalization from Gen3 on
trained() {
	local end

	for end in "$1" "$2"; do
		overlay_bits "$end" exp 0x10 $((0x3ff << 16)) $((($3 | $4 << 4) << 16))
		overlay_bits "$end" exp 0x30 $((0x1e << 16)) $(($3 >= 3 ? 0x1e << 16 : 0))
	done
}

# healthy_hop PORT DEVICE GEN WIDTH: the best that both ends can do
healthy_hop() {
	can_do "$1" "$3" "$4"
	can_do "$2" "$3" "$4"
	aims_for "$1" "$3"
	trained "$@"
}

# set_link DISK GEN WIDTH: make every hop to an NVMe disk healthy at that speed
set_link() {
	local index

	pcie_path "$1"
	for ((index = 0; index < ${#PCIE[@]}; index += 2)); do
		healthy_hop "${PCIE[index]}" "${PCIE[index + 1]}" "$2" "$3"
	done
}

# retrain DISK GEN WIDTH: change only what the drive's own link runs at
retrain() {
	pcie_path "$1"
	trained "${PCIE[-2]}" "${PCIE[-1]}" "$2" "$3"
}

# give_aer ADDRESS: the capability that QEMU's drive lacks, with nothing latched
give_aer() {
	overlay_bits "$1" ext 0 0xffffffff 0x20001
	overlay_bits "$1" exp 0x08 0xf 0xf
}

# reporting_off PORT: as on most machines. Errors are then latched, and no more.
reporting_off() {
	setpci -s "$1" CAP_EXP+8.w=0:f BRIDGE_CONTROL=0:2 COMMAND=0:100
}

# find_again DISK: sysfs keeps a drive's best speed from when it was found
find_again() {
	pcie_path "$1"
	echo 1 >"/sys/bus/pci/devices/${PCIE[-1]}/remove"
	echo 1 >/sys/bus/pci/rescan
	wait_until can_open "$1"
}

# Unload the module, and keep the next command from loading it again.
banish_blklat() {
	unload_blklat
	echo /bin/false >/proc/sys/kernel/modprobe
}

# Reload the module, which also starts every count from zero.
forget_links() {
	unload_blklat
	load_blklat
}

# inject_aer ADDRESS CORRECTED UNCORRECTED: an error with those status bits
# aer_inject wraps a bus's operations too, so lay every overlay before it.
inject_aer() {
	local domain bus slot function word bytes=''

	[[ -d /sys/module/aer_inject ]] || modprobe aer_inject
	IFS=:. read -r domain bus slot function <<<"$1"
	for word in $((0x$bus | 0x$slot << 8 | function << 16)) "$3" "$2" \
		0 0 0 0 "0x$domain"; do
		printf -v bytes '%s\\x%02x\\x%02x\\x%02x\\x%02x' "$bytes" \
			$((word & 255)) $((word >> 8 & 255)) \
			$((word >> 16 & 255)) $((word >> 24))
	done
	printf '%b' "$bytes" >/dev/aer_inject
}

# lspci_link ADDRESS: print its LnkSta as [GT/s,lanes]
lspci_link() {
	[[ $(lspci -n -vv -s "$1" 2>&1) =~ LnkSta:.Speed\ ([0-9.]+)GT/s[^,]*,\ Width\ x([0-9]+) ]] &&
		echo "[${BASH_REMATCH[1]},${BASH_REMATCH[2]}]"
}

# expect_verdict DISK STATUS VERDICT/CAUSE WITNESS [FILTER EXPECTED]...
# With a fresh module. lspci must give the same speed and width for the device
# WITNESS, unless that is "-". The filters start at the disk's link.
expect_verdict() {
	local checks=('.verdict + "/" + .cause' "$3" "${@:5}") index

	[[ $4 == - ]] || checks+=('[.speed_gts, .width]' "$(lspci_link "$4")")
	for ((index = 0; index < ${#checks[@]}; index += 2)); do
		checks[index]=".disks[0].link | ${checks[index]}"
	done
	forget_links
	expect_exit "$2" blklat link --json "$1"
	expect_json "$OUT" "${checks[@]}"
}
