# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the kernel's YNL client reads and sets everything through the spec"
DEVICES=(nvme sd uas)
KERNELS=(6.12)
PACKAGES=(python3 python3-yaml)

prepare() {
	"$RIG/unpack" ynl >ynl-dir
}

# YNL refuses an attribute that the spec lacks or gives the wrong size. Python
# is slow to start here, so one process makes all the calls.
ask_everything() {
	PYTHONPATH=$(<"$SHARE/ynl-dir")/tools/net/ynl /usr/bin/python3 -B - "$@" <<-'END'
		import json, sys
		from lib import YnlFamily

		def ask(op, how="dump", **request):
		    answer = getattr(family, how)(op, request)
		    listed = family.ops[op][how]["reply"]["attributes"]
		    for reply in answer if how == "dump" else [answer]:
		        assert set(reply) <= set(listed), f"{op} does not list all of {reply}"
		    return answer

		family = YnlFamily(sys.argv[1], schema="")
		ids = {disk["name"]: disk["id"] for disk in ask("disk-get")}
		nvme, sd, usb, null = (ids[name] for name in sys.argv[2:])
		family.do("disk-set", {"id": sd, "enabled": 0, "slow-ns": 7000000})
		print(json.dumps({
		    "info": ask("info-get", "do"),
		    "disks": {disk["name"]: disk for disk in ask("disk-get")},
		    "hists": ask("hist-get", id=null),
		    "links": [ask("link-get", id=id)[0] for id in (nvme, sd, usb, null)],
		    "events": ask("event-get", seq=0),
		    "gone": ask("gone-get"),
		}, default=sorted))
	END
}

link_has_changed() {
	[[ $(blklat link "$1") == *Gen2* ]]
}

# Its driver lets go of it and takes it again. Another stays away.
replug() {
	local device

	device=$(realpath "/sys/block/$1/device")
	echo "${device##*/}" >/sys/bus/scsi/drivers/sd/unbind
	echo "${device##*/}" >/sys/bus/scsi/drivers/sd/bind
	make_scsi_disk >/dev/null
	remove_scsi_disks
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	nvme=$(disk_by_serial nvme) sd=$(disk_by_serial sd) usb=$(disk_by_serial uas)
	echo 1 >"/sys/block/$nvme/device/reset_controller"
	replug "$usb"
	usb=$(disk_by_serial uas)
	set_link "$nvme" 2 4
	wait_until link_has_changed "$nvme"
	null=$(make_null_disk irqmode=2 completion_nsec=3000000 badblocks=+4096-4103)
	blklat set "$null" --slow 1ms
	dd if="/dev/$null" of=/dev/null bs=16k count=25 iflag=direct status=none
	expect_exit 1 dd if=/dev/zero of="/dev/$null" bs=4k seek=512 count=1 oflag=direct
	mountpoint -q /sys/kernel/debug || mount -t debugfs debugfs /sys/kernel/debug
	clock=$(awk '$1 == "clock:" { print $2 }' /sys/kernel/debug/mmc0/ios)

	answers=$(ask_everything "$SRC/include/uapi/blklat.yaml" "$nvme" "$sd" "$usb" "$null")
	reads='.hists[] | select(.op == "read" and .time == "device")'
	# As docs/netlink.md has it.
	# shellcheck disable=SC2016 # for jq
	edge='([(. / 32 | floor) - 1, 0] | max) as $shift | (. - 32 * $shift) * pow(2; $shift + 3)'
	expect_json "$answers" \
		'.info | [.version, .buckets, ."sub-bits", ."unit-shift"]' \
		"[\"$(</sys/module/blklat/version)\",992,5,3]" \
		'.disks | keys[]' "$(cd /sys/block && echo *)" \
		".disks.$sd | [.enabled, .\"slow-ns\", has(\"stuck\")]" '[0,7000000,false]' \
		".disks.$null.counts[] | select(.errors > 0) | [.op, .errors]" '["write",1]' \
		"[$reads | .counts[]] | add" "$(disk_stat "$null" reads)" \
		"[$reads | .bytes] | add" $(($(disk_stat "$null" read_sectors) * 512)) \
		"$reads | select(.size == 1) | [(.counts | add), .\"min-ns\" >= 3e6]" '[25,true]' \
		"all(.hists[]; (.buckets[0] | $edge) <= .\"min-ns\" and (.buckets[0] + 1 | $edge) > .\"min-ns\")" true \
		".disks.$nvme | [.resets, .drops]" '[1,0]' \
		".disks.$usb | [.drops, .\"former-name\"]" "[1,\"$usb\"]" \
		'.gone[] | [.drops, has("unclean-drop-time")]' '[1,false]' \
		'.links[].type' 'pcie mmc usb none' \
		'.links[0].pcie.hop[].below | [.address, .kind, .state, .lnksta % 1024]' \
		"[\"$(pci_address "$nvme")\",\"drive\",\"read\",$((2 | 4 << 4))]" \
		'.links[1].mmc | [.host, ."clock-hz", [.mode] - ."card-modes" == []]' \
		"[\"mmc0\",$clock,true]" \
		'.links[2].usb | [.driver, ."offers-uas", .hop[0].kbps]' '["uas",true,5000000]' \
		'.events[] | select(.kind == "error") | [.op, .sector, .errno]' '["write",4096,5]' \
		'[.events[].kind] | contains(["disk", "link", "reset", "slow"])' true
}
