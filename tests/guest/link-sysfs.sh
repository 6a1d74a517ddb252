# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="with no module and no root, link gives the module's answer, or says unknown"
DEVICES=(nvme "nvme:far,switch" sd uas virtio)
MODULES=(ehci_pci usb_storage fake_emmc)
QEMU_ARGS=(-blockdev "null-co,node-name=old,read-zeroes=on" -device "usb-ehci,id=ehci"
	-device "usb-storage,bus=ehci.0,serial=old,drive=old")

SAME='[.disks[] | select(.link.type != "mmc") | [.name, .model, (.link | .type, .verdict, .cause,
	.gen, .width, .ceiling.wire_bytes_per_s, (.facts.usb? // {} | to_entries | sort_by(.key)),
	((.facts.pcie? // {hops: []}).hops[] | .above, .below | .address, .kind))]]'

# expect_same FILTER JSON JSON
expect_same() {
	expect_json "$3" "$1" "$(jq -c "$1" <<<"$2")"
}

has_emmc() {
	emmc=$(grep -lx MMC /sys/block/mmcblk?/device/type) && emmc=${emmc%/type}
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	disk=$(disk_by_serial nvme) old=$(disk_by_serial old)
	wait_until has_emmc
	set_link "$(disk_by_serial far)" 3 4
	set_link "$disk" 3 4
	find_again "$disk"
	forget_links
	with=$(blklat link --json)
	expect_json "$with" .source module \
		".disks[] | select(.name == \"$old\").link |
			.cause != \"port\", .host_max_bits_per_s / 1e6, .machine_max_bits_per_s / 1e6" 'true 480 5000' \
		'[.disks[] | select(.link.text | test("^eMMC")) | .model + "/" + .firmware] | unique[]' \
		"$(xargs <"$emmc/name")/$(<"$emmc/fwrev")"

	# On 6.1 sysfs does not tell the most that a USB drive can do.
	[[ $KERNEL != 6.1 ]] ||
		SAME='(.disks[].link | select(.type == "usb")) |=
			(.cause = null | .facts.usb.hops[] |= . + { max_kbps: null }) | '$SAME
	banish_blklat
	expect_exit 0 as_user blklat link --json
	on_host expect_same "$SAME" "$with" "$OUT"
	expect_json "$OUT" .source sysfs \
		".disks[] | select(.name == \"$disk\").link |
			[.speed_gts, .width], [.changes, .errors.corrected, .errors.reporting, .hops[0].aspm]" \
		"$(lspci_link "${PCIE[1]}") [null,null,null,null]" \
		'[.disks[].link | select(.type == "mmc") | .verdict] | unique' '["unknown"]'
	expect_exit 0 as_user blklat link
	expect_no_match "$OUT" $'[^\n]{81}'
	echo "$OUT"
	expect_exit 0 as_user blklat link "$disk" --expect gen3x4
	expect_exit 1 as_user blklat link "$disk" --expect gen4
	expect_exit 1 as_user blklat link "$old" --expect usb3
	expect_exit 2 as_user blklat link --expect sdr104

	# A setting or a fault: only the port's target could tell.
	retrain "$disk" 2 4
	expect_exit 1 as_user blklat link "$disk" --expect gen3
	expect_match "$OUT" 'Gen2 x4 \(5 GT/s\)  unknown'
	echo "$OUT"

	overlay_bits "${PCIE[0]}" exp 0x10 $((0x3f0 << 16)) 0
	overlay "${PCIE[1]}" watch
	expect_exit 2 as_user blklat link "$disk" --expect gen1
	expect_eq "$(</sys/module/pci_overlay/parameters/reads)" 0 "reads below a link that seems down"
}
