# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the top device's read-ahead, a stall of our own making, disks that all go at once, and a module too old"
SHARES_BOOT=1
KERNELS=(6.12)
ICOUNT=1
MODULES=(dm_mod)

read_ahead_of_the_top() {
	local disk

	disk=$(make_null_disk)
	dmsetup create lower --table "0 8192 linear /dev/$disk 0"
	dmsetup create upper --table '0 8192 linear /dev/dm-0 0'
	echo 64 >/sys/block/dm-0/queue/read_ahead_kb
	echo 16384 >/sys/block/dm-1/queue/read_ahead_kb
	blklat record -o stack.jsonl -c 1 -i 0.01 "$disk"
	expect_json "$(head -n 1 stack.jsonl)" \
		'.disks[0].settings | [.read_ahead_device, .read_ahead_kb]' '["dm-1",16384]'
	dmsetup remove_all
	remove_null_disk "$disk"
}

# Its temperature takes as long as a read that starts just then.
give_slow_sensor() {
	local own=/sys/class/block/$1

	mount -t tmpfs none /sys/class/block
	mkdir -p "$own/device/hwmon0"
	ln -s "/sys/block/$1"/* "$own"
	mkfifo "$own/device/hwmon0/temp1_input"
	while :; do
		{ io-script "/dev/$1" read=8 >/dev/null && echo 40000; } >"$own/device/hwmon0/temp1_input"
		pause 0.01
	done &
}

own_stalls() {
	local disk stalls='.disks[0].trouble | [.stalls, .own_stalls]'

	disk=$(make_null_disk irqmode=2 completion_nsec=1200000000)
	# Forget the search for partitions.
	unload_blklat
	load_blklat
	give_slow_sensor "$disk"
	blklat record -o asked.jsonl -c 1 "$disk"
	expect_within '.captures[0]' "$(blklat report --json asked.jsonl)" "$stalls" '[1,1]'
	expect_json "$(as_user blklat hist --json "$disk")" "$stalls" '[2,2]'
	io-script "/dev/$disk" read=8 >/dev/null
	expect_json "$(blklat hist --json "$disk")" "$stalls" '[3,2]'
	kill $!
	umount -l /sys/class/block
	remove_null_disk "$disk"
}

all_go_at_once() {
	local disks

	disks=("$(make_null_disk)" "$(make_null_disk)")
	as_user blklat record -o - -i 1 -c 5 >lost.jsonl &
	wait_until grep -q window_ns lost.jsonl
	rmdir "${disks[@]/#//sys/kernel/config/nullb/}"
	wait $!
	expect_within '.captures[0]' "$(blklat report --json lost.jsonl)" \
		'[.disks[].findings[] | select(.id == "disk-lost").severity]' '["warning","warning"]'
}

module_too_old() {
	rmmod blklat
	modprobe old_blklat
	expect_exit 2 blklat check
	expect_match "${ERR//$'\n'/ }" 'too old .*sudo rmmod blklat && sudo +modprobe blklat'
	rmmod old_blklat
	load_blklat
}

run() {
	read_ahead_of_the_top
	own_stalls
	all_go_at_once
	module_too_old
}
