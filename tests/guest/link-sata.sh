# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a SATA disk has a link, with or without the module, and for any user"
NOT_KERNELS=(debug 'arm*')
MODULES=(ahci sd_mod)
QEMU_ARGS=(-device "ahci,id=host" -drive "file=blkdebug:faults:null-co://,format=raw,if=none,id=platter"
	-device "ide-hd,drive=platter,bus=host.0")
# shellcheck source=tests/guest/lib/link.sh
. "$SRC/tests/guest/lib/link.sh"

prepare() {
	printf '%s\n' '[inject-error]' 'event = "read_aio"' 'errno = "5"' 'sector = "50000"' \
		'once = "on"' >faults
}

# libata has the block layer expire any command that fails.
a_retry_is_no_timeout() {
	dd if=/dev/sda of=/dev/null skip=50000 count=1 iflag=direct status=none
	expect_json "$(blklat hist --json sda)" \
		'.disks[0].ops.read | [.retries, .timeouts, .errors]' '[1,0,0]'
}

expect_link() {
	expect_within '.disks[0].link' "$1" .type sata \
		'.hops[0].bits_per_s / 1e9' "$(cut -d ' ' -f 1 /sys/class/ata_link/link1/sata_spd)" \
		.ceiling.wire_bytes_per_s 150000000 .hops[0].bus_errors 0 \
		.power_policy "$(<"$(echo /sys/block/sda/device/../../scsi_host/host*)/link_power_management_policy")"
}

run() {
	wait_until can_open sda
	expect_link "$(blklat link --json sda)"
	expect_match "$(blklat)" $'\nsda [^\n]* SATA 1.5'
	expect_match "$(blklat metrics)" 'blklat_link_[a-z_]+\{device="sda"[^}]*\} 150000000'
	blklat record -o sata.jsonl sda -- dd if=/dev/sda of=/dev/null count=99 iflag=direct status=none
	expect_json "$(blklat report --json sata.jsonl)" \
		'.captures[0].disks[0] | [.link.type, .ops.read.count, any(.well[]; . == "retries")]' '["sata",99,true]'
	a_retry_is_no_timeout

	banish_blklat
	expect_link "$(as_user blklat link --json sda)"
	expect_exit 0 as_user blklat link sda --expect sata1
	expect_exit 1 as_user blklat link sda --expect 6Gb/s
}
