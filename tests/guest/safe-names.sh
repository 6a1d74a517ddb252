# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="names enter a file only when asked, whole, and for its owner's eyes alone"
SHARES_BOOT=1
KERNELS=(6.12)
ICOUNT=1

CGROUPS=/sys/fs/cgroup
POD=kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod$(printf %036d 7).slice
POD+=/cri-containerd-$(printf %064d 7).scope

# in_pod COMMAND...
in_pod() {
	(echo 0 >"$CGROUPS/$POD/cgroup.procs" && exec "$@")
}

make_pod() {
	local level=$CGROUPS part

	mount -t cgroup2 none $CGROUPS
	for part in ${POD//\// }; do
		echo +io >"$level/cgroup.subtree_control"
		level+=/$part
		mkdir "$level"
	done
}

# has FILE 'MODE USER' NAMES: whether it has the neighbour's is 1 or 0
has() {
	expect_eq "$(stat -c '%a %u' "$1")" "$2" "the mode and owner of $1"
	expect_eq "$(grep -cm 1 'payroll\|kubepods' "$1" || true)" "$3" "names in $1"
}

files() {
	blklat check --load --markdown -o post.jsonl "$disk" >post.md
	has post.jsonl '644 0' 0
	expect_no_match "$(<post.md)" 'payroll|kubepods'
	blklat check --load -o plain.jsonl "$disk" >/dev/null
	has plain.jsonl '644 0' 0
	blklat check --load --names -o load.jsonl "$disk" >/dev/null
	has load.jsonl '600 0' 1

	chown 7 post.jsonl
	blklat record --names --force -o post.jsonl -c 2
	has post.jsonl '600 0' 1
	blklat record --names -o - -c 2 >piped.jsonl
	has piped.jsonl '600 0' 1
	blklat record --names --force -o /dev/fd/7 -c 2 7>passed.jsonl
	has passed.jsonl '600 0' 1

	blklat report plain.jsonl --html page.html
	has page.html '644 0' 0
	blklat report post.jsonl --html page.html
	has page.html '600 0' 1
	blklat report post.jsonl --html - >piped.html
	has piped.html '600 0' 1
}

under_sudo() {
	local -x SUDO_UID=1000 SUDO_GID=1000

	blklat record -o open.jsonl -c 2
	has open.jsonl '644 1000' 0
	blklat record --names -o mine.jsonl -c 2
	has mine.jsonl '600 1000' 1
	blklat report mine.jsonl --html page.html
	has page.html '600 1000' 1
	blklat record --history -o history -c 2
	has history/* '600 0' 1
}

# The kernel lists a cgroup's newest device first.
many_devices() {
	local other

	echo "$(<"/sys/block/$disk/dev") riops=50" >"$CGROUPS/$POD/io.max"
	modprobe loop max_loop=90
	for other in /sys/block/loop*; do
		echo "$(<"$other/dev") rbps=1000000000 wbps=1000000000" >"$CGROUPS/$POD/io.max"
	done
	expect_between "$(grep -b riops=50 "$CGROUPS/$POD/io.max" | cut -d : -f 1)" 4096 99999 \
		"where the disk's limit is in io.max"
	expect_json "$(blklat check --json "$disk" -- sleep 5)" \
		'.disks[0].findings[] | select(.id == "held-above").advice | scan("/sys/[^ ]*io.max")' \
		"$CGROUPS/$POD/io.max"
}

run() {
	umask 022
	disk=$(make_null_disk irqmode=2 completion_nsec=10000000 hw_queue_depth=16)
	make_pod
	cp /usr/bin/dd payroll
	in_pod ./payroll "if=/dev/$disk" of=/dev/null bs=4k iflag=direct &
	wait_until has_read "$disk" 10
	files
	under_sudo
	many_devices
}
