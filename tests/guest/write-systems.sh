# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="check --write agrees with fio on XFS, btrfs, f2fs, vfat and exfat"
ICOUNT=1
SLOW=1
KERNELS=(6.12 7.x)
TIME_LIMIT=900
# shellcheck source=tests/guest/lib/write.sh
. "$SRC/tests/guest/lib/write.sh"

has_named_file() {
	compgen -G 'btrfs/.blklat-*' >/dev/null
}

has_no_file() {
	[[ -z $(ls -A btrfs) ]]
}

# Only there, and only for the commits, does the file have a name.
killed_amid_commits() {
	make_file_system btrfs "$(keeping_disk 20 200)" btrfs
	MAY_EXIT=137 setsid blklat check --write btrfs >/dev/null 2>&1 &
	wait_until has_named_file
	# shellcheck disable=SC2046 # all by that name, and its whole group
	kill -KILL -- $(pgrep -x blklat) -$! 2>/dev/null || true
	wait_until has_no_file
	expect_eq "$(ls -A btrfs)" '' "what is left"
}

run() {
	for type in xfs btrfs f2fs vfat exfat; do
		agrees_with_fio $type
	done
	killed_amid_commits
}
