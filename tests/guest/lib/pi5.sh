# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Dress QEMU's arm64 machine as another board, by default a Raspberry Pi 5.

# dress_board GEN DOMAIN [MODEL COMPATIBLE]: for prepare(), on the host
dress_board() {
	local node=/pcie@10000000

	"$RIG/guest" -k "$KERNEL" --dump-dtb board.dtb
	fdtput -t s board.dtb / model "${3:-Raspberry Pi 5 Model B Rev 1.0}"
	fdtput -t s board.dtb $node compatible "${4:-brcm,bcm2712-pcie}" \
		pci-host-ecam-generic
	fdtput -t u board.dtb $node max-link-speed "$1"
	fdtput -t u board.dtb $node linux,pci-domain "$2"
	QEMU_ARGS+=(-dtb board.dtb)
}

# pi5_link DISK ADVERTISED TARGET TRAINED: a Gen3 x4 drive on the one lane
# The older driver always advertises Gen2; the newer one, what it was asked for.
# The rest is as in a real one's lspci.
pi5_link() {
	local end

	pcie_path "$1"
	can_do "${PCIE[0]}" "$2" 1
	aims_for "${PCIE[0]}" "$3"
	can_do "${PCIE[1]}" 3 4
	trained "${PCIE[0]}" "${PCIE[1]}" "$4" 1
	# Its port never reports the data link as active.
	overlay_bits "${PCIE[0]}" exp 0x0c $((1 << 20)) 0
	overlay_bits "${PCIE[0]}" exp 0x10 $((1 << 29)) 0
	# The drive sends errors and RootCmd is set, but the port passes none on.
	give_aer "${PCIE[1]}"
	reporting_off "${PCIE[0]}"
	# A payload of 256 bytes, and ASPM L1.
	for end in "${PCIE[@]}"; do
		overlay_bits "$end" exp 0x08 0xe0 0x20
		overlay_bits "$end" exp 0x0c 0xc00 0x800
		overlay_bits "$end" exp 0x10 3 2
	done
}

# Leave the bus as a link that never came up does.
remove_drive() {
	echo 1 >"/sys/bus/pci/devices/${PCIE[-1]}/remove"
}
