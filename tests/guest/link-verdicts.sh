# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="reach the PCIe verdicts with lspci as witness, and look behind a switch and a hub"
DEVICES=(nvme "nvme:far,switch")
MODULES=(xhci_pci usb_storage sd_mod)

prepare() {
	local name

	for name in twin bare stick; do
		QEMU_ARGS+=(-blockdev "null-co,node-name=$name,read-zeroes=on")
	done
	QEMU_ARGS+=(-device "nvme,serial=bare,drive=bare,bus=pcie.0"
		-device qemu-xhci -device "usb-hub,port=1"
		-device "usb-storage,port=1.2,serial=stick,drive=stick"
		-device "xio3130-downstream,id=twin-down,bus=far-up,chassis=9"
		-device "nvme,serial=twin,drive=twin,bus=twin-down")
}

below_a_root_port() {
	local disk port drive

	disk=$(disk_by_serial nvme)
	set_link "$disk" 3 4
	port=${PCIE[0]} drive=${PCIE[1]}

	can_do "$drive" 4 4
	overlay_bits "$port" exp 0x10 3 2
	overlay_bits "$drive" exp 0x10 3 2
	overlay_bits "$drive" exp 0x08 0xe0 0x20
	overlay_bits "$port" aer 0x10 0x40 0x40
	overlay_bits "$port" aer 0x2c 7 0
	expect_verdict "$disk" 0 ok/port "$drive" \
		'.payload_bytes, (.hops[] | .aspm, .equalized, .above.latched)' \
		'256 L1 true ["BadTLP"]' '.errors | [.reporting, .corrected]' '[false,null]'
	expect_match "$(lspci -n -vv -s "$port")" \
		'ASPM L1 Enabled.*EqualizationComplete\+.*CESta:.RxErr- BadTLP\+.*CERptEn-'
	expect_exit 0 blklat link "$disk" --expect gen3x4

	# It was seen wider; then nothing says so; then the port has a receiver error.
	retrain "$disk" 3 2
	pause 1.1
	expect_exit 1 blklat link "$disk"
	expect_match "${OUT//$'\n'/ }" 'degraded.*wider before'
	expect_verdict "$disk" 0 limited/narrow "$drive" '.advice | test("reseat")' false
	expect_exit 1 blklat link "$disk" --expect x4
	overlay_bits "$port" aer 0x10 1 1
	expect_verdict "$disk" 1 degraded/training "$drive"
	expect_exit 0 blklat link "$disk" --expect 8GT/s

	retrain "$disk" 2 4
	aims_for "$port" 2
	pause 1.1
	expect_exit 0 blklat link "$disk"
	expect_match "${OUT//$'\n'/ }" 'limited.*since been lowered to Gen2'
	expect_verdict "$disk" 0 limited/config "$drive" \
		'.hops[0].target_gen' 2 '.advice | test("dtparam")' false

	retrain "$disk" 1 4
	aims_for "$port" 1
	pause 1.1
	expect_exit 1 blklat check "$disk"
	expect_match "$(tr -s '\n ' ' ' <<<"$OUT")" "fell from Gen2 to Gen1.*kernel's retraining"

	overlay "$drive" asleep
	overlay "$drive" watch
	expect_verdict "$disk" 0 unknown/asleep - .gen null
	expect_exit 2 blklat link "$disk" --expect gen1
	expect_eq "$(</sys/module/pci_overlay/parameters/reads)" 0 "reads of a sleeping drive"
	overlay "$drive" clear

	overlay "$drive" gone
	expect_no_match "$(lspci -n -vv -s "$drive")" LnkSta
	expect_verdict "$disk" 1 down/unreachable - '[.gen, .width]' '[null,null]'
	expect_exit 1 blklat link --expect gen1
	overlay "$drive" clear
}

behind_a_switch() {
	local disk twin

	disk=$(disk_by_serial far) twin=$(disk_by_serial twin)
	set_link "$disk" 3 4
	can_do "${PCIE[1]}" 2 1
	trained "${PCIE[0]}" "${PCIE[1]}" 2 1
	expect_verdict "$disk" 0 ok/switch "${PCIE[0]}" .limiting_hop 0 \
		'.hops[] | .above.address, .below.address' "${PCIE[*]}" \
		'.hops[1] | [.speed_gts, .width]' "$(lspci_link "${PCIE[3]}")" \
		'[.hops[].shared_with]' "[[\"$twin\"],[]]"
	expect_exit 1 blklat link "$disk" --expect gen3
	expect_match "$OUT" "hop 1 +Gen2 x1 \(the limit\).*shared with $twin"

	healthy_hop "${PCIE[0]}" "${PCIE[1]}" 1 1
	overlay "${PCIE[0]}" thunderbolt
	expect_verdict "$disk" 0 unknown/tunnel "${PCIE[3]}" .ceiling.wire_bytes_per_s null
}

with_no_port() {
	local disk

	disk=$(disk_by_serial bare)
	pcie_path "$disk"
	can_do "${PCIE[0]}" 4 4
	trained "${PCIE[0]}" "${PCIE[0]}" 3 4
	expect_verdict "$disk" 0 unknown/no_link_info - '.hops[0].above' null
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	below_a_root_port
	behind_a_switch
	with_no_port
	expect_verdict "$(disk_by_serial stick)" 0 ok/switch - \
		'.hops[] | .address, .bits_per_s / 1e6' \
		"1-1 $(</sys/bus/usb/devices/1-1/speed) 1-1.2 $(</sys/bus/usb/devices/1-1.2/speed)"

	expect_exit 2 blklat link nvme9n1
	expect_no_match "$ERR" 'cable|dtparam' "advice on a PC"
}
