# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a Pi 5 asked for Gen3: trained or not, safe or not, and no link"
KERNELS=(arm64)
DEVICES=("nvme,port.x-speed=8,port.x-width=1")
# shellcheck source=tests/guest/lib/pi5.sh
. "$SRC/tests/guest/lib/pi5.sh"

prepare() {
	dress_board 3 0
}

# load ANSWER: a busy host can add a stall, and so a warning
load() {
	MAY_EXIT=1 blklat check -v --load nvme0n1 >said || (($? == 1))
	cat said
	OUT=$(tr -s '\n ' ' ' <said)
	expect_match "$OUT" "Is Gen3 safe for nvme0n1\? $1"
}

is_it_safe() {
	local line

	pi5_link nvme0n1 2 3 3
	forget_links
	load 'Yes.*error bits were clear before and after'
	expect_match "$OUT" 'passed link, link errors'

	{
		wait_until has_read nvme0n1 $(($(disk_stat nvme0n1 reads) + 20))
		qemu_monitor 'pcie_aer_inject_error -c nvme-port 0x40'
	} &
	load 'No\.'
	wait $!
	expect_match "$OUT" 'WARN .*\[link-errors\].*BadTLP at the port.*flat cable.*go back to Gen2'
	expect_match "$(lspci -n -vv -s "${PCIE[0]}")" 'CESta:.RxErr- BadTLP\+'

	load 'Cannot tell yet'
	line=$(grep -o 'setpci [^"]*' said | tail -n 1)
	$line
	expect_match "$(lspci -n -vv -s "${PCIE[0]}")" 'CESta:.RxErr- BadTLP-'
}

has_written() {
	(($(disk_stat nvme0n1 write_sectors) > $1))
}

is_it_safe_to_write() {
	modprobe -a crc32c_generic ext4
	mkfs.ext4 -q -E nodiscard /dev/nvme0n1
	mount -o noinit_itable /dev/nvme0n1 /mnt
	forget_links
	MAY_EXIT=1 blklat check --write nvme0n1 >said || (($? == 1))
	cat said
	expect_match "$(tr '\n' ' ' <said)" 'safe for nvme0n1\? Yes.* reads and writes .*MiB was read back'

	{
		wait_until has_written $(($(disk_stat nvme0n1 write_sectors) + 8192))
		qemu_monitor 'pcie_aer_inject_error -c nvme-port 0x40'
	} &
	forget_links
	expect_exit 1 blklat check --write --for 30s --json nvme0n1
	wait $!
	expect_match "${ERR//$'\n'/ }" 'stopped.*the link made an error'
	expect_json "$OUT" '.disks[0] | [.gen3_safe.answer, .load.commit]' '["no",null]'
	umount /mnt
	setpci -s "${PCIE[0]}" ECAP_AER+10.l=40 CAP_EXP+a.w=f
}

# The files of raspberrypi-hwmon, which holds its alarm for 2 s: here, mid-phase.
a_dip() {
	local hwmon=/sys/class/hwmon/hwmon7

	mount -t tmpfs none "${hwmon%/*}"
	mkdir $hwmon
	echo rpi_volt >$hwmon/name
	echo 0 >$hwmon/in0_lcrit_alarm
	{
		wait_until has_read nvme0n1 $(($(disk_stat nvme0n1 reads) + 20))
		pause 1
		echo 1 >$hwmon/in0_lcrit_alarm
		pause 2
		echo 0 >$hwmon/in0_lcrit_alarm
	} &
	load 'Cannot tell\. It trained, but see \[undervoltage\]'
	wait $!
	umount "${hwmon%/*}"
}

without_the_module() {
	banish_blklat
	find_again nvme0n1
	expect_exit 0 as_user blklat link --expect gen3
	expect_match "$OUT" "Gen3 x1 \(8 GT/s\)  ok: the port's best.*from sysfs"
	echo "$OUT"
	pi5_link nvme0n1 2 3 2
	expect_exit 1 as_user blklat link --expect gen3
	expect_match "${OUT//$'\n'/ }" 'degraded.*device tree asks for Gen3'
	expect_no_match "$OUT" cable "with the port's target unknown"
	echo "$OUT"
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	for advertised in 2 3; do
		pi5_link nvme0n1 $advertised 3 3
		expect_verdict nvme0n1 0 ok/port "${PCIE[1]}" .gen 3
		expect_match "$(lspci -n -vv -s "${PCIE[1]}")" 'Width x1 \(downgraded\)'
		expect_match "$(lspci -n -vv -s "${PCIE[0]}")" \
			'SERR- NoISA.*DevCtl:.CorrErr-.*LLActRep-.*ASPM L1 Enabled.*CERptEn\+'
		expect_exit 0 blklat link --expect gen3
		echo "$OUT"

		pi5_link nvme0n1 $advertised 3 2
		expect_verdict nvme0n1 1 degraded/training "${PCIE[1]}" \
			'.advice | test("flat cable")' true
		expect_exit 1 blklat link --expect gen3
		echo "$OUT"
	done

	pi5_link nvme0n1 2 2 2
	expect_verdict nvme0n1 1 degraded/not_applied "${PCIE[1]}" \
		'.hops[0] | .device_tree_gen, .target_gen' '3 2' \
		'.advice | test("cable|dtparam")' false
	expect_exit 1 blklat link --expect gen3
	echo "$OUT"

	is_it_safe
	is_it_safe_to_write
	a_dip
	without_the_module

	remove_drive
	expect_exit 0 blklat link
	expect_match "${OUT//$'\n'/ }" "no NVMe drive.*flat cable's orientation.*dtparam=pciex1 "
}
