# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name a buffered writer, a trim, and readers of another size and the same, in top too"
ICOUNT=1
KERNELS=(6.12)
MODULES=(ext4)
PACKAGES=(tmux)
SLOW=1
TIME_LIMIT=900
# shellcheck source=tests/guest/lib/spells.sh
. "$SRC/tests/guest/lib/spells.sh"

check_readers() {
	local victim deep

	victim="$(reads 12 bs=4k) & sleep 4"
	deep="fio --name=deep --thread --filename=/dev/$disk --direct=1 --rw=randread"
	deep+=" --ioengine=libaio --iodepth=8 --runtime=4 --output=/dev/null"
	stage large-reader "$disk" "$victim; $(reads 4 bs=8M); wait \$!"
	stage deep-reader "$disk" "$victim; $deep; wait \$!"
	stage deeper-queue-takes-over "$disk" "$(reads 4 bs=4k); $deep; $(reads 4 bs=4k)"
}

check_trim() {
	local trim

	trim="$(reads 10 bs=4k) & sleep 3; blkdiscard -f -p 1M -l 200M /dev/$disk 2>/dev/null; wait \$!"
	stage trim-with-room "$disk" "$trim"
	echo 1 >"/sys/block/$disk/device/queue_depth"
	stage trim "$disk" "$trim"
	echo 2 >"/sys/block/$disk/device/queue_depth"
}

check_buffered() {
	local database

	database=$(for_seconds 14 \
		"dd if=/dev/zero of=mnt/db bs=4k oflag=direct conv=notrunc status=none")
	mkfs.ext4 -q -E nodiscard,lazy_itable_init=0,lazy_journal_init=0 "/dev/$disk"
	mkdir mnt
	mount "/dev/$disk" mnt
	dd if=/dev/zero of=mnt/db bs=1M count=8 conv=fsync status=none
	echo 256 >"/sys/block/$disk/queue/max_sectors_kb"
	# At this depth, writeback throttling would leave the database a slot.
	echo 0 >"/sys/block/$disk/queue/wbt_lat_usec"
	make_cgroup backup.service
	sync -f mnt
	stage buffered-writer "$disk" "$database & sleep 4
			($(inside backup.service) dd if=/dev/zero of=mnt/big bs=1M count=120 conv=fsync status=none); wait \$!"
	rm mnt/big
	sync -f mnt
	stage buffered-writer-alone "$disk" \
		"dd if=/dev/zero of=mnt/big bs=1M count=120 conv=fsync status=none"
	umount mnt
}

top_shows() {
	SCREEN=$(tmux capture-pane -p) && [[ $SCREEN == *"$1"* ]]
}

check_top() {
	tmux -u new-session -d -x 80 -y 24 "blklat top $disk"
	wait_until top_shows 'q quit'
	sh -c "$(reads 10 bs=4k) & sleep 3; $(writes 4 bs=8M); wait \$!"
	wait_until top_shows 'crowded: '
	expect_match "$(tr -s ' \n' ' ' <<<"$SCREEN")" \
		'crowded: 4 KiB reads went from .* between [0-9:]{8} and .* by dd .* took the disk at'
	tmux send-keys q
}

run() {
	disk=$(make_scsi_disk ndelay=10000000 dev_size_mb=320 lbpu=1)
	pause 2
	echo 2 >"/sys/block/$disk/device/queue_depth"
	check_readers
	check_trim
	check_top
	check_buffered
}
