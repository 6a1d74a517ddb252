# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# File systems of each kind, on disks of a known speed that keep their data.

# shellcheck source=tests/guest/lib/spells.sh
. "$SRC/tests/guest/lib/spells.sh"

# unpacked PROGRAM ARGUMENT...: with the libraries that came with it
unpacked() {
	LD_LIBRARY_PATH=$(echo "$UNPACKED"/usr/lib/*-linux-*) \
		PATH=$PATH:$UNPACKED/usr/bin "$@"
}

# keeping_disk MILLISECONDS MIB [ATTRIBUTE=VALUE...]: two requests at once, of 128 KiB
keeping_disk() {
	local name

	name=$(timed_disk "$1" "size=$2" memory_backed=1 hw_queue_depth=2 max_sectors=256 "${@:3}")
	echo mq-deadline >"/sys/block/$name/queue/scheduler"
	echo 128 >"/sys/block/$name/queue/nr_requests"
	echo "$name"
}

# make_file_system TYPE DEVICE DIRECTORY [MOUNT_OPTIONS]
make_file_system() {
	modprobe -qa crc32c_generic crc32_generic nls_cp437 nls_ascii nls_utf8 || true
	case $1 in
	ext4) mkfs.ext4 -qF -b 4096 -E nodiscard,lazy_journal_init=1 "/dev/$2" ;;
	xfs | btrfs | f2fs) unpacked "mkfs.$1" -qf "/dev/$2" ;;
	vfat) unpacked mkfs.vfat -I "/dev/$2" ;;
	exfat) unpacked mkfs.exfat "/dev/$2" ;;
	esac >/dev/null
	modprobe "$1"
	mkdir -p "$3"
	[[ $1 != ext4 ]] || set -- "${@:1:3}" "noinit_itable,${4-}"
	mount -t "$1" -o "rw,${4-}" "/dev/$2" "$3"
}

# make_volume NAME TABLE: print its name in /dev
make_volume() {
	dmsetup create --noudevsync "$1" <<<"$2"
	echo "dm-$(dmsetup info -c --noheadings -o minor "$1")"
}

# contents DIRECTORY: its files and its free space
contents() {
	sync -f "$1"
	find "$1" -mindepth 1 -printf '%p %s %T@\n'
	stat -f -c %a "$1"
}

has_contents() {
	[[ $(contents "$1") == "$2" ]]
}
