# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name a slow volume, a FUSE or frozen file system, and a slow member of an array"
ICOUNT=1
SLOW=1
KERNELS=(6.12)
MODULES=(dm-snapshot dm-crypt dm-delay raid1 fuse xts ecb aes_generic)
TIME_LIMIT=900
# shellcheck source=tests/guest/lib/file-systems.sh
. "$SRC/tests/guest/lib/file-systems.sh"

# put DEVICE SIZE COUNT
put() {
	echo "dd if=/dev/zero of=/dev/$1 bs=$2 count=$3 oflag=direct status=none"
}

volumes() {
	local real cow top

	disk=$(keeping_disk 4 100)
	real=$(make_volume real "0 102400 linear /dev/$disk 0")
	stage_over plain-volume "/dev/$real" "$(put "$real" 4k 1000)"
	cow=$(make_volume cow "0 102400 linear /dev/$disk 102400")
	make_volume snap "0 102400 snapshot /dev/$real /dev/$cow P 8" >/dev/null
	top=$(make_volume lv "0 102400 snapshot-origin /dev/$real")
	stage_over snapshot "/dev/$top" "$(put "$top" 4k 300)"
	stage_over snapshot-rewritten "/dev/$top" "$(put "$top" 4k 300); $(put "$top" 4k 300)"
	dmsetup remove --noudevsync lv snap cow real

	# The emulated CPU has no AES instructions.
	disk=$(make_null_disk irqmode=2 completion_nsec=300000)
	top=$(make_volume secret "0 409600 crypt aes-xts-plain64 $(printf %064x 7 | tr 0 1)$(printf %064x 9) 0 /dev/$disk 0")
	stage_over crypt "/dev/$top" "$(put "$top" 1M 100)"
	dmsetup remove --noudevsync secret
}

file_systems() {
	disk=$(make_null_disk size=200 memory_backed=1 irqmode=2 completion_nsec=100000)
	unpacked mkntfs -qQF "/dev/$disk" 2>/dev/null
	mkdir ntfs
	unpacked ntfs-3g "/dev/$disk" ntfs
	stage_over fuse "$disk" "dd if=/dev/zero of=ntfs/copy bs=2k count=40000 conv=fsync status=none"
	umount ntfs

	disk=$(keeping_disk 4 64)
	make_file_system ext4 "$disk" ext4
	(pause 2 && fsfreeze -f ext4 && pause 5 && fsfreeze -u ext4) &
	stage_over frozen "$disk" "dd if=/dev/zero of=ext4/log bs=4k count=500 oflag=dsync status=none"
	wait $!
	umount ext4
}

# mirror NAME FIRST_MS SECOND_MS [OPTION]: which is for the first
mirror() {
	local one other

	one=$(keeping_disk "$2" 32)
	other=$(keeping_disk "$3" 32)
	mdadm -C /dev/md0 -R -q -l1 -n2 --assume-clean --bitmap=none "/dev/$other" "${@:4}" "/dev/$one"
	stage_over "$1" md0 "$(put md0 4k 200)"
	mdadm -q -S /dev/md0
	remove_null_disk "$one"
	remove_null_disk "$other"
}

members() {
	local one other top

	mirror slow-mirror 30 2
	mirror even-mirror 12 10
	mirror write-mostly 30 2 --write-mostly

	one=$(keeping_disk 30 128)
	other=$(keeping_disk 2 128)
	top=$(make_volume stripes "0 65536 striped 2 128 /dev/$one 0 /dev/$other 0")
	stage_over slow-stripe "/dev/$top" "$(put "$top" 128k 200)"
	dmsetup remove --noudevsync stripes

	modprobe btrfs
	unpacked mkfs.btrfs -qf -d raid1 -m raid1 "/dev/$one" "/dev/$other" >/dev/null
	mkdir pool
	mount -t btrfs -o "device=/dev/$other" "/dev/$one" pool
	stage_over slow-btrfs ./pool "dd if=/dev/zero of=pool/log bs=4k count=60 oflag=dsync status=none"
	echo 1 >"/sys/block/$one/queue/rotational"
	stage_over unlike-btrfs ./pool "dd if=/dev/zero of=pool/log bs=4k count=60 oflag=dsync status=none"
}

run() {
	members
	volumes
	file_systems
}
