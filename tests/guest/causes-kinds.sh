# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name a drive too slow for its kind, SMR, a bad setup and retries, and nothing in untidy work"
SHARES_BOOT=1
ICOUNT=1
SLOW=1
KERNELS=(6.12)
TIME_LIMIT=900
# shellcheck source=tests/guest/lib/file-systems.sh
. "$SRC/tests/guest/lib/file-systems.sh"

SCSI_DEBUG=/sys/bus/pseudo/drivers/scsi_debug

# hard_disk MILLISECONDS [PARAMETER=VALUE...]
hard_disk() {
	disk=$(make_scsi_disk "ndelay=${1}000000" "${@:2}")
	echo 1 >"/sys/block/$disk/queue/rotational"
}

speeds() {
	hard_disk 150 fake_rw=1 virtual_gb=64
	stage slow-hard-disk "$disk" "$(reads 9 bs=4k count=40)"
	stage slow-large-reads "$disk" "$(reads 9 bs=512k count=40)"
	stage slow-after-pauses "$disk" "for i in \$(seq 24); do $(reads 9 bs=4k count=1); sleep 2; done"
	stage slow-in-a-queue "$disk" "for i in 1 2 3 4 5 6; do $(reads 9 bs=4k count=30) & done; wait"
	stage healthy-hard-disk "$disk" "$(set_delay 18); $(reads 9 bs=4k count=200)"
	stage shingled "$disk" "$(set_delay 8); $(writes 20 bs=256k count=900)
		for i in 1 2 3 4; do $(set_delay 60); $(writes 20 bs=256k count=60)
			echo 900 >$SCSI_DEBUG/delay; $(writes 20 bs=256k count=1); done"
	remove_scsi_disks
	disk=$(timed_disk 150)
	stage slow-of-no-kind "$disk" "$(reads 9 bs=4k count=40)"
}

# slow_writes_to DEVICE: after quick reads
slow_writes_to() {
	local disk=$1

	echo "$(set_delay 12); $(reads 9 bs=4k count=100); $(set_delay 70); $(writes 9 bs=4k count=100)"
}

setups() {
	hard_disk 12 physblk_exp=3
	addpart "/dev/$disk" 1 63 50000
	addpart "/dev/$disk" 2 65536 50000
	stage misaligned "$disk" "$(slow_writes_to "${disk}1")"
	stage beside-misaligned "$disk" "$(slow_writes_to "${disk}2")"
	echo 'write through' >"$(echo "/sys/block/$disk/device/scsi_disk/"*)/cache_type"
	echo 1 >"/sys/block/$disk/queue/rotational"
	stage cache-off "$disk" "$(slow_writes_to "${disk}2")"
	stage cache-off-reads "$disk" "$(set_delay 12); $(reads 9 bs=4k count=200)"
	remove_scsi_disks
}

retries() {
	disk=$(make_scsi_disk ndelay=2000000)
	echo 0x8000 >$SCSI_DEBUG/opts
	echo 20 >$SCSI_DEBUG/every_nth
	stage busy-host "$disk" "$(reads 9 bs=4k count=600)"
	echo 0x10 >$SCSI_DEBUG/opts
	echo 100 >$SCSI_DEBUG/every_nth
	stage retries "$disk" "$(reads 9 bs=4k count=600)"
	remove_scsi_disks
}

# shellcheck disable=SC2016 # the staged shell expands these
untidy_work() {
	local job='fio --name=job --output=/dev/null --directory=work'

	mkdir files
	seq 1500000 | split -b 17K - files/f
	tar cf files.tar files
	hard_disk 6 dev_size_mb=200
	make_file_system ext4 "$disk" work
	stage_over unpacking "$disk" 'for i in 1 2 3; do mkdir work/$i; tar xf files.tar -C work/$i; sync; done'
	echo 3 >/proc/sys/vm/drop_caches
	stage_over building "$disk" 'for i in 1 2; do (for f in work/$i/files/f[a-h]?; do
		sort $f >$f.o; done) & done; wait; cat work/1/files/*.o >work/all; sync'
	stage_over database "$disk" "$job --size=8M --rw=randrw --bs=8k --direct=1 --fdatasync=4 --numjobs=2"
	echo 3 >/proc/sys/vm/drop_caches
	stage_over backing-up "$disk" 'tar cf work/backup.tar work/[123]; sync'
	umount work
}

run() {
	speeds
	setups
	retries
	untidy_work
}
