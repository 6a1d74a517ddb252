# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="find the neighbour of a program that was slow from its start, and a wait for io.latency"
ICOUNT=1
SLOW=1
KERNELS=(6.12)
MODULES=(ext4 raid1)
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

# narrow_disk MILLISECONDS: two requests at once, of 128 KiB at most
narrow_disk() {
	local disk

	disk=$(timed_disk "$1" hw_queue_depth=2 max_sectors=256 "${@:2}")
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	echo 64 >"/sys/block/$disk/queue/nr_requests"
	echo "$disk"
}

# beside NAME DISK NEIGHBOUR PROGRAM: the neighbour is there first, and outlasts it
beside() {
	local neighbour reads

	reads=$(disk_stat "$2" busy_ms)
	sh -c "$3" &
	neighbour=$!
	wait_until eval "((\$(disk_stat $2 busy_ms) > $reads))"
	blklat record --names -o "$1.jsonl" "$2" -- sh -c "$4"
	kill $neighbour
	wait $neighbour || true
	submit "$1"
}

neighbours() {
	local disk reads victim

	disk=$(narrow_disk 8)
	reads="if=/dev/$disk of=/dev/null iflag=direct status=none"
	victim="timeout 5 ./db $reads bs=4k; :"
	make_cgroup backup.service
	beside there-first "$disk" "$(inside backup.service) ./backup $reads bs=4M" "$victim"
	make_cgroup backup.service "$disk" rbps=400000
	beside capped-neighbour "$disk" "$(inside backup.service) ./backup $reads bs=64k" "$victim"
	beside not-the-disk "$disk" "exec ./backup $reads bs=4M" 'sleep 3'
}

array_check() {
	local disks

	disks=("$(narrow_disk 8)" "$(narrow_disk 8)")
	mdadm --build /dev/md0 -q -l1 -n2 --assume-clean "${disks[@]/#//dev/}"
	echo 50000 >/sys/block/md0/md/sync_speed_min
	beside array-check "${disks[0]}" 'echo check >/sys/block/md0/md/sync_action; exec sleep 1d' \
		'timeout 5 ./db if=/dev/zero of=/dev/md0 bs=4k oflag=direct status=none; :'
	echo idle >/sys/block/md0/md/sync_action
}

own_journal() {
	local disk

	disk=$(narrow_disk 4 memory_backed=1 size=64)
	mkfs.ext4 -q -E nodiscard,lazy_itable_init=0 "/dev/$disk"
	mkdir mnt
	mount -o data=journal "/dev/$disk" mnt
	stage own-journal "$disk" \
		'./db if=/dev/zero of=mnt/db bs=64k count=300 oflag=dsync status=none; sync'
}

# No packaged kernel has io.latency, so the files that show it are made up.
latency_target() {
	local disk device writer

	disk=$(timed_disk 4)
	device=$(<"/sys/block/$disk/dev")
	make_cgroup db.service
	echo $BASHPID >$CGROUPS/db.service/cgroup.procs
	mount -t tmpfs none $CGROUPS
	mkdir $CGROUPS/db.service
	echo "$device target=2000" >$CGROUPS/db.service/io.latency
	while echo "$device rbytes=$((SECONDS + 1))${EPOCHREALTIME: -6}" >stat; do
		mv stat $CGROUPS/db.service/io.stat
		pause 0.3
	done &
	writer="./writer if=/dev/zero of=/dev/$disk bs=4k oflag=direct status=none &"
	stage idle-io-latency "$disk" "$writer sleep 2.5; kill \$!; wait"
	echo '[<0>] blkcg_iolatency_throttle+0x1/0x2' >stack
	stage io-latency "$disk" \
		"$writer mount --bind stack /proc/\$!/task/\$!/stack; sleep 2.5; kill \$!; wait"
}

run() {
	for name in db backup writer; do
		cp /usr/bin/dd $name
	done
	neighbours
	array_check
	own_journal
	latency_target
}
