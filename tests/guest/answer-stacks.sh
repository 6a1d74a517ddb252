# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="volumes go by name and share a cause, a loop mount is its image's disk, and queues show"
MODULES=(loop dm-mod ext4 crc32c_generic)
KERNELS=(6.12)
ICOUNT=1
TIME_LIMIT=200

# It takes two requests at a time, and the rest wait in the kernel.
narrow_disk() {
	local disk

	disk=$(make_null_disk irqmode=2 completion_nsec=5000000 hw_queue_depth=2 size=64)
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	echo 64 >"/sys/block/$disk/queue/nr_requests"
	echo 2 >"/sys/block/$disk/queue/nomerges"
	echo "$disk"
}

a_striped_volume() {
	local one two idle still

	one=$(narrow_disk) two=$(narrow_disk) idle=$(make_null_disk) still=$(make_null_disk)
	dmsetup create --noudevsync vg-data --table "0 131072 striped 2 8 /dev/$one 0 /dev/$two 0"
	expect_exit 0 blklat check -- dd if=/dev/dm-0 of=/dev/null bs=256k count=8 iflag=direct status=none
	echo "$OUT"
	expect_match "$OUT" "SLOW  $one, $two: .*\[queued\].*IDLE  $idle, $still: not judged"
	expect_eq "$(grep -c '\[queued\]' <<<"$OUT")" 1 "the times that it is told"

	expect_match "$(blklat check dm-0)" "^vg-data stands for the disks under it: $one, $two"
	expect_json "$(blklat hist --json vg-data)" '.disks[] | .name + ":" + .under' "$one:dm-0 $two:dm-0"

	# 32 requests, two at a time, wait for 40 ms or so.
	expect_match "$(blklat "$one")" "$one +- +- +- +[34][0-9.]+ms .*$one they include the kernel's queue: 1.%"
	expect_match "$(blklat hist "$one")" "total time over .*in the device: reads 1.%"
}

a_loop_mount() {
	local disk loop

	disk=$(make_null_disk memory_backed=1 size=64)
	mkdir outer inner memory
	mkfs.ext4 -q "/dev/$disk"
	mount "/dev/$disk" outer
	mkfs.ext4 -q outer/image 16M
	loop=$(losetup --find --show outer/image)
	mount "$loop" inner
	expect_exit 0 blklat check ./inner -- dd if=/dev/zero of=inner/file bs=4k count=30 oflag=sync status=none
	expect_match "$OUT" "${loop#/dev/} stands for the disk under it: $disk.OK    $disk: "
	expect_json "$(blklat hist --json "$loop")" '.disks[].name' "${loop#/dev/}"

	mount -t tmpfs none memory
	mkfs.ext4 -q memory/image 16M
	mount -o loop memory/image inner
	expect_exit 2 blklat check ./inner -- echo ran
	expect_eq "$OUT" '' "what a command that would be run in vain says"
	expect_match "$ERR" 'loop1 is switched off'
	umount inner inner memory
	losetup --detach "$loop"
}

run() {
	a_striped_volume
	a_loop_mount
}
