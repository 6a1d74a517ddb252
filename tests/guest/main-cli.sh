# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="every form of DISK, windows of time, and each failure's message"
KERNELS=(6.12 arm64 armhf)
DEVICES=(nvme virtio)
MODULES=(ext4 dm-mod loop)
BLKLAT=absent

# A partition table with one entry, from 1 MiB to 33 MiB.
prepare() {
	printf '\0\0\0\0\x83\0\0\0\0\x08\0\0\0\0\x01\0' |
		dd of=nvme.img bs=1 seek=446 status=none
	printf '\x55\xaa' | dd of=nvme.img bs=1 seek=510 status=none
	truncate -s 64M nvme.img
	mke2fs -q -t ext4 -E offset=1048576 nvme.img 32M
}

# expect_disk ARGUMENT DISK [COMMAND...]: that disk's line is the only one
expect_disk() {
	expect_exit 0 "${@:3}" blklat "$1"
	expect_match "$OUT" $'DISK [^\n]*\n'"$2"$' [^\n]*\n\n' "blklat $1"
}

# expect_refusal ERE ARGUMENT...: the cause, then a remedy, and nothing else
expect_refusal() {
	expect_exit 2 blklat "${@:2}"
	expect_match "${ERR//$'\n'/ }" "^blklat: $1" "blklat ${*:2}"
	expect_match "$ERR" $'\n[A-Z]' "its remedy"
	expect_eq "$OUT" '' "its output"
}

check_without_module() {
	expect_refusal '.*module is not' hist
	modprobe future_blklat
	expect_refusal 'the loaded module is of a version that .* cannot read'
	rmmod future_blklat
}

check_no_io() {
	expect_exit 0 blklat
	expect_match "$OUT" $'\nnvme0n1 [^\n]* no I/O .*\nvda '
	expect_no_match "$OUT" loop0 "the overview, where loop devices are off,"
	expect_exit 0 blklat hist vda
	expect_eq "$OUT" "vda  no I/O since counting began"
	expect_exit 0 blklat hist loop0
	expect_match "$OUT" 'switched off.*blklat set loop0 --on'
}

check_forms() {
	local form dir

	mkdir -p root /dev/disk/by-id
	ln -s ../../nvme0n1 /dev/disk/by-id/nvme-QEMU_nvme
	mount /dev/nvme0n1p1 root
	for form in nvme0n1 nvme0n1p1 nvme0 /dev/nvme0n1p1 /dev/nvme0 \
		/dev/disk/by-id/nvme-QEMU_nvme root/lost+found; do
		expect_disk "$form" 'nvme0n1 +/tmp/root'
	done
	expect_disk . nvme0n1 env -C root

	for dir in /{usr,lib,lib64,proc,sys,run}; do
		[[ ! -e $dir ]] || { mkdir "root$dir" && mount --rbind "$dir" "root$dir"; }
	done
	cp "$(command -v blklat)" root
	expect_disk / 'nvme0n1 +/' env PATH=/ "$(command -v chroot)" root

	dmsetup create --noudevsync stack --table '0 2048 linear /dev/vda 0'
	expect_disk dm-0 vda
	expect_match "$OUT" '^stack .* vda' "the word on stacking"
	expect_disk vda vda as_user
}

check_windows() {
	local reading=(dd if=/dev/vda of=/dev/null bs=64k count=30 iflag=direct status=none)

	"${reading[@]}"
	expect_exit 0 blklat hist --json vda -- "${reading[@]}"
	expect_json "$OUT" .schema 1 '.disks[0].ops | keys_unsorted' \
		'["read","write","flush","discard","other"]' \
		'.disks[0].ops.read | [.count, .bytes]' '[30,1966080]' \
		'.disks[0].ops.read.device.percentiles_ns | map(. != null)' \
		'[true,true,false,false,false]' .disks[0].ops.write.device.max_ns null

	expect_exit 7 blklat hist --json vda -- sh -c 'echo hello; exit 7'
	expect_eq "$ERR" hello "the command's output"
	expect_exit 0 blklat hist --json -i 0.2 -c 3 vda
	expect_json "[${OUT//$'\n'/,}]" 'map(.disks[0].ops.read.count)' '[0,0,0]' \
		'map(.disks[0].window_ns) | add > 5e8' true

	expect_exit 0 env LC_ALL=C blklat hist
	expect_match "$OUT" $'p99.99 +max\nread +[0-9]+ .*\n <=256K +60 '
	expect_no_match "$OUT" $'[^\n]{81}|[^ -~\n]' "text in the C locale"
	expect_exit 0 env LC_ALL=C.UTF-8 blklat hist vda
	expect_match "$OUT" $'\xe2\x96\x88' "text in a UTF-8 locale"
}

check_refusals() {
	expect_refusal 'no such disk: sdz' sdz
	expect_refusal 'no such disk: \\x1b\[2J' hist $'\e[2J'
	expect_refusal 'cannot find the disk of ./gone: No such' ./gone
	expect_refusal '/tmp is on tmpfs' /tmp
	expect_refusal '.* is on 9p' "$SHARE"
	expect_refusal 'unknown option --jason' hist --jason
	expect_refusal 'the interval must be' hist -i soon
	expect_refusal 'cannot run nothing-here' hist -- nothing-here
	expect_exit 2 sh -c 'blklat >/dev/full'
	expect_match "$ERR" 'cannot write the output: No space left'
}

run() {
	check_without_module
	insmod "$BUILD/blklat.ko"
	check_no_io
	check_forms
	check_windows
	check_refusals
}
