# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name swapping and rereading for want of memory, and sync mounts"
ICOUNT=1
SLOW=1
KERNELS=(6.12)
MEMORY=384
TIME_LIMIT=900
# shellcheck source=tests/guest/lib/file-systems.sh
. "$SRC/tests/guest/lib/file-systems.sh"

# toucher CGROUP: a program that uses 40 MiB of its own, at random
toucher() {
	echo "($(inside "$1") timeout 8 perl -e '\$heap = \"x\"; \$heap x= 40 << 20;
		while (1) { substr(\$heap, rand(40 << 20), 1) = \"y\" for 1 .. 20;
			select undef, undef, undef, 0.01 }') || [ \$? = 124 ]"
}

# reader CGROUP FILE TIMES
reader() {
	echo "($(inside "$1") dd if=$2 of=/dev/null bs=1M status=none) $(
		(($3 == 1)) || echo "; $(reader "$1" "$2" $(($3 - 1)))")"
}

swapping() {
	disk=$(keeping_disk 4 100)
	mkswap -q "/dev/$disk"
	swapon "/dev/$disk"
	make_cgroup worker.service
	echo 30M >$CGROUPS/worker.service/memory.high
	stage_over swapping "$disk" "$(toucher worker.service)"
	swapoff "/dev/$disk"

	modprobe zram
	echo 100M >/sys/block/zram0/disksize
	mkswap -q /dev/zram0
	swapon /dev/zram0
	stage_over swapping-to-zram "$disk" "$(reads 8 bs=4k) & $(toucher worker.service); wait"
	swapoff /dev/zram0
	remove_null_disk "$disk"
}

# The file is never written: with no data behind it, the disk reads as anything.
rereading() {
	disk=$(timed_disk 8 hw_queue_depth=2 max_sectors=256)
	make_cgroup db.service
	echo 24M >$CGROUPS/db.service/memory.max
	exec 3<"/dev/$disk"
	stage rereading "$disk" "$(reader db.service "/dev/$disk count=32" 6)"
	stage reading-once "$disk" "$(reader db.service "/dev/$disk skip=100 count=190" 1)"
	exec 3<&-
	echo max >$CGROUPS/db.service/memory.max
	disk=$(timed_disk 1 hw_queue_depth=2 max_sectors=256)
	exec 3<"/dev/$disk"
	stage backup-again "$disk" "$(reader db.service "/dev/$disk count=330" 3)"
	mount -t tmpfs -o size=300M hog /mnt
	fallocate -l "$(awk '$1 == "MemAvailable:" { print $2 - 45000 }' /proc/meminfo)K" /mnt/hog
	stage short-of-ram "$disk" "$(reader db.service "/dev/$disk count=90" 10)"
	umount /mnt
	exec 3<&-
}

sync_mounts() {
	local type

	mkdir files
	head -c 900K /dev/zero | split -b 10K - files/f
	tar cf files.tar files
	for type in ext4 vfat; do
		disk=$(keeping_disk 4 64 cache_size=8)
		make_file_system $type "$disk" $type sync
		stage_over "sync-mount-$type" "$disk" "tar xmf files.tar --no-same-owner -C $type"
		echo 3 >/proc/sys/vm/drop_caches
		stage_over "sync-mount-$type-read" "$disk" "cat $type/files/* >/dev/null"
		umount $type
	done
	make_file_system ext4 "$disk" ext4
	stage_over program-syncs "$disk" "dd if=/dev/zero of=ext4/log bs=4k count=300 oflag=dsync status=none"
}

run() {
	swapping
	rereading
	sync_mounts
}
