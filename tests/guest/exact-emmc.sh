# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="QEMU 11's eMMC: its counts, model, link and boot partitions"
# shellcheck source=tests/guest/lib/window.sh
. "$SRC/tests/guest/lib/window.sh"
SLOW=1 KERNELS=(6.12 6.1) DEVICES=("emmc,size=4G,boot-partition-size=1048576")

prepare() {
	local qemu version

	qemu=$("$RIG/unpack" qemu) && PATH=$qemu/bin:$PATH
	read -r _ _ _ version _ < <(qemu-system-x86_64 --version)
	((${version%%.*} < 11)) || return 0
	echo "skipped: an eMMC needs QEMU 11, but only $version is to be had"
	exit 77
}

counts() {
	window mmcblk0{,boot0,boot1}
	run_fio --name=mixed --filename=/dev/mmcblk0 --rw=randrw --bsrange=512-64k \
		--size=64M --number_ios=200 --ioengine=libaio --iodepth=4
	direct read mmcblk0boot0 4k 7
	window mmcblk0{,boot0,boot1}
	expect_as_stat mmcblk0
	expect_as_stat mmcblk0boot0
	expect_grew mmcblk0boot0 read.count=7
	expect_grew mmcblk0boot1 read.count=0
}

# ios FIELD: the first word that the mmc core gives for it
ios() {
	sed -nE "s/^$1:\t*([^ ]+).*/\1/p" /sys/kernel/debug/mmc0/ios
}

model_and_link() {
	local card=/sys/block/mmcblk0/device

	expect_eq "$(<$card/type)" MMC "the card's type"
	expect_json "$(blklat hist --json mmcblk0)" \
		.disks[0].model "$(<$card/name)" .disks[0].firmware "$(<$card/fwrev)"
	expect_within '.disks[0].link' "$(blklat link --json mmcblk0)" \
		.type mmc .verdict ok .hops[0].emmc true \
		.width $((1 << $(ios 'bus width'))) .hops[0].clock_hz "$(ios clock)"
}

boot_partitions() {
	expect_exit 0 blklat
	echo "$OUT"
	expect_match "$OUT" $'\nmmcblk0 [^\n]* eMMC .*2 eMMC boot partitions'
	expect_no_match "$OUT" mmcblk0boot
	expect_exit 0 blklat mmcblk0boot0
	expect_match "$OUT" $'\nmmcblk0boot0 [^\n]* eMMC '
}

run() {
	wait_until can_open mmcblk0boot1
	counts
	model_and_link
	boot_partitions
}
