# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="check --write finds wrong data, refuses or stops when it must, and leaves nothing"
SHARES_BOOT=1
ICOUNT=1
SLOW=1
KERNELS=(6.12)
MODULES=(dm-flakey dm-snapshot loop)
TIME_LIMIT=900
# shellcheck source=tests/guest/lib/file-systems.sh
. "$SRC/tests/guest/lib/file-systems.sh"

# with_odd_mebibyte TARGET: vfat, which fills from the start, on a volume that
# has that target from sector 20480
with_odd_mebibyte() {
	make_file_system vfat "$(make_volume odd "0 20480 linear /dev/$disk 0
		20480 2048 $1
		22528 182272 linear /dev/$disk 22528")" odd
}

remove_odd() {
	umount odd
	dmsetup remove --noudevsync odd
}

wrong_data() {
	disk=$(keeping_disk 20 100)
	with_odd_mebibyte "flakey /dev/$disk 20480 0 1 5 corrupt_bio_byte 100 r 7 0"
	expect_exit 1 blklat check --write --json odd
	expect_within '.disks[0]' "$OUT" \
		'.findings[] | [.id, .severity]' '["corrupt","error"]' \
		'.load.read_back | .wrong_bytes | . >= 4096 and . <= 1048576' true \
		'.load.read_back | [.misplaced_bytes, (.first_offset / 1048576 | floor)]' '[0,9]' \
		'.load | [.random_write, .commit]' '[null,null]'
	remove_odd

	# As a drive that is smaller than it claims: two places share their data.
	with_odd_mebibyte "linear /dev/$disk 8192"
	expect_exit 1 blklat check --write odd
	expect_match "$OUT" "FAIL +$disk: data came back wrong +\[corrupt\].*(1|1\.0|1020) [KM]iB was wrong"
	remove_odd
}

# The sector that it names holds the block that it names, whose second word says so.
wrong_place() {
	local sector offset

	disk=$(keeping_disk 20 100)
	make_file_system ext4 "$(make_volume odd "0 204800 linear /dev/$disk 0")" odd
	dmsetup reload odd <<<"0 32768 linear /dev/$disk 0
		32768 172032 flakey /dev/$disk 32768 0 1 5 corrupt_bio_byte 100 w 7 0"
	dmsetup resume --noudevsync --nolockfs odd
	expect_exit 1 blklat check --write --json odd
	sector=$(json_value first_sector echo "$OUT")
	offset=$(json_value first_offset echo "$OUT")
	expect_eq "$(dd if="/dev/$disk" skip="$sector" count=1 iflag=direct status=none |
		od -An -td8 -j8 -N8 | xargs)" $((offset / 4096)) "the block at sector $sector"
	remove_odd
}

has_written() {
	(($(disk_stat "$disk" write_sectors) > $1))
}

# start_writing ARGUMENT...: and return once 4 MiB have reached the disk
start_writing() {
	local sectors

	sectors=$(disk_stat "$disk" write_sectors)
	MAY_EXIT='2 137' env --default-signal=INT blklat check --write "$@" >report 2>&1 &
	checker=$!
	wait_until has_written $((sectors + 8192))
}

# ends_with STATUS DIRECTORY CONTENTS
ends_with() {
	local status=0

	wait "$checker" || status=$?
	expect_eq $status "$1" "the status"
	rm -f "$2/filler"
	wait_until has_contents "$2" "$3"
}

endings() {
	local before

	disk=$(keeping_disk 20 100)
	make_file_system "$1" "$disk" "$1"
	before=$(contents "$1")
	start_writing "$1"
	expect_eq "$(find "$1" -type f)" '' "files with a name"
	kill -INT "$checker"
	ends_with 130 "$1" "$before"
	start_writing "$1"
	# shellcheck disable=SC2046 # its children too
	kill -KILL $(pgrep -P "$checker") "$checker"
	ends_with 137 "$1" "$before"

	start_writing "$1"
	kill -STOP "$checker" "$(pgrep -n -P "$checker")"
	expect_exit 1 dd if=/dev/zero of="$1/filler" bs=1M status=none
	pkill -CONT -P "$checker"
	kill -CONT "$checker"
	# Only where room cannot be reserved does a full disk stop it.
	ends_with "$2" "$1" "$before"
	(($2 == 0)) || expect_match "$(<report)" 'No space.*Make room'
	umount "$1"
}

# refuses ERE ARGUMENT...: and writes nothing to $disk
refuses() {
	local writes

	sync
	writes=$(disk_stat "$disk" writes)
	expect_exit 2 blklat check --write "${@:2}"
	expect_match "${ERR//$'\n'/ }" "$1"
	expect_eq "$OUT" ''
	expect_eq "$(disk_stat "$disk" writes)" "$writes" "writes after '$1'"
}

choice_of_mount() {
	local part sectors=(0 400000 60000 140000 200000) start=2048

	disk=$(keeping_disk 20 400)
	refuses 'on tmpfs' /run
	refuses 'no mount that you can write to' "$disk"
	for part in 1 2 3 4; do
		addpart "/dev/$disk" $part $start "${sectors[part]}"
		start=$((start + sectors[part]))
	done
	make_file_system vfat "${disk}p1" /boot
	refuses 'other than a boot partition' "/dev/$disk"
	make_file_system ext4 "${disk}p2" tiny
	refuses 'too little room' "$disk"
	make_file_system vfat "${disk}p3" small
	make_file_system ext4 "${disk}p4" large ro
	refuses 'Read-only file system' large
	mount -o remount,rw large
	refuses "both on $disk" small large
	expect_exit 2 as_user blklat check --write large
	expect_match "$ERR" 'Permission denied'

	expect_exit 0 blklat check --write "$disk"
	expect_match "$ERR" "$PWD/large"
	expect_exit 0 blklat check --write "${disk}p3"
	expect_match "$ERR" "$PWD/small"
	umount /boot tiny small large
}

has_a_snapshot() {
	local real cow

	disk=$(keeping_disk 1 200)
	real=$(make_volume real "0 204800 linear /dev/$disk 0")
	cow=$(make_volume cow "0 204800 linear /dev/$disk 204800")
	make_file_system ext4 "$(make_volume lv "0 204800 snapshot-origin /dev/$real")" origin
	make_volume snap "0 204800 snapshot /dev/$real /dev/$cow P 8" >/dev/null
	refuses 'has a snapshot' origin
	umount origin
}

# Nobody would see a new error.
pauses_while_unwatched() {
	local written

	disk=$(keeping_disk 20 100)
	make_file_system ext4 "$disk" unwatched
	start_writing --for 1h unwatched
	kill -STOP "$checker"
	pause 6
	written=$(disk_stat "$disk" write_sectors)
	pause 3
	expect_between $(($(disk_stat "$disk" write_sectors) - written)) 0 200 "sectors written"
	kill -KILL "$checker"
	wait_until umount unwatched 2>/dev/null
}

# A loop device reads its image through the page cache.
cached_reads() {
	local image

	disk=$(keeping_disk 1 200)
	make_file_system ext4 "$disk" outer
	truncate -s 100M outer/image
	image=$(losetup -f --show outer/image)
	make_file_system vfat "${image#/dev/}" inner
	expect_exit 2 blklat check --write inner
	expect_match "${ERR//$'\n'/ }" "reads in .* do not reach $disk"
	umount inner
	losetup -d "$image"
	umount outer
}

failing_disk() {
	local written

	disk=$(keeping_disk 20 100)
	make_file_system vfat "$disk" failing
	echo +2048-2055 >"/sys/kernel/config/nullb/$disk/badblocks"
	written=$(disk_stat "$disk" writes)
	expect_exit 1 blklat check --write failing
	expect_match "${ERR//$'\n'/ }" 'a request failed'
	expect_eq "$(disk_stat "$disk" writes)" "$written" "writes, once a first read has failed,"
	refuses 'nothing was written.*io-errors' failing
	umount failing

	disk=$(keeping_disk 20 100)
	make_file_system vfat "$disk" failing uid=65534
	echo +20480-20487 >"/sys/kernel/config/nullb/$disk/badblocks"
	written=$(disk_stat "$disk" write_sectors)
	expect_exit 1 as_user blklat check --write failing
	expect_match "$OUT" 'io-errors'
	expect_between $(($(disk_stat "$disk" write_sectors) - written)) 16000 24000 "sectors written"
	umount failing
}

run() {
	wrong_data
	wrong_place
	endings ext4 0
	endings vfat 2
	choice_of_mount
	has_a_snapshot
	pauses_while_unwatched
	cached_reads
	failing_disk
}
