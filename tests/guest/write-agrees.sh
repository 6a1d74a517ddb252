# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="check --write agrees with fio on ext4, needs no root, and says when it was not alone"
SHARES_BOOT=1
ICOUNT=1
KERNELS=(6.12)
# shellcheck source=tests/guest/lib/write.sh
. "$SRC/tests/guest/lib/write.sh"

as_a_user_beside_a_reader() {
	local disk reader

	disk=$(keeping_disk 20 100)
	make_file_system ext4 "$disk" shared
	install -d -o nobody shared/mine
	dd if="/dev/$disk" of=/dev/null bs=4k iflag=direct status=none &
	reader=$!
	expect_exit 0 as_user blklat check --write --markdown -o shared/mine/run.jsonl shared/mine
	kill $reader
	expect_match "$OUT" 'read MB/s.*write MB/s.*random read IOPS.*random write IOPS.*commit'
	expect_match "$OUT" "other I/O had up to (4[5-9]|5[0-5])%"
	expect_no_match "$OUT" 'were slow'
	expect_match "$(blklat report shared/mine/run.jsonl)" $'\n +shared +other I/O'
	expect_match "$(blklat report shared/mine/run.jsonl{,})" 'sequential write MB/s.*commit p50'
	umount shared
}

# It reads from one disk, and the other's few requests are no share of anything.
on_a_mirror() {
	local one other

	one=$(keeping_disk 20 100)
	other=$(keeping_disk 20 100)
	modprobe raid1
	mdadm -C /dev/md0 -R -q -l1 -n2 --assume-clean --bitmap=none "/dev/$one" "/dev/$other"
	make_file_system ext4 md0 mirror
	expect_json "$(blklat check --write --json md0 2>/dev/null)" \
		'.disks[].load | [(.random.iops | round), (.sequential, .random | (.others_share // 0) < 0.1)] | unique' \
		'[true,50] [true,50]'
	umount mirror
	mdadm -q -S /dev/md0
}

run() {
	agrees_with_fio ext4
	as_a_user_beside_a_reader
	on_a_mirror
}
