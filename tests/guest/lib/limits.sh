# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Disks of a known speed, and cgroups that limit them.

# shellcheck source=tests/guest/lib/staging.sh
. "$SRC/tests/guest/lib/staging.sh"

CGROUPS=/sys/fs/cgroup

# timed_disk MILLISECONDS [ATTRIBUTE=VALUE...]
timed_disk() {
	make_null_disk irqmode=2 completion_nsec="${1}000000" "${@:2}"
}

# make_cgroup NAME [DISK LIMIT]
make_cgroup() {
	[[ -e $CGROUPS/cgroup.procs ]] || mount -t cgroup2 none $CGROUPS
	echo +io +memory >$CGROUPS/cgroup.subtree_control
	mkdir -p "$CGROUPS/$1"
	(($# == 1)) || echo "$(<"/sys/block/$2/dev") $3" >"$CGROUPS/$1/io.max"
}

# inside CGROUP: the start of a shell command that runs in it
inside() {
	echo "echo 0 >$CGROUPS/$1/cgroup.procs; exec"
}

# expect_calm_load DISK: check --load reads it, and finds no cause of slowness
expect_calm_load() {
	expect_json "$(blklat check --load --json "$1")" \
		'.disks[0].load[("sequential", "random")].iops > 100' 'true true' \
		'.disks[0].well | any(. == "queue settings")' true \
		'.disks[0].findings[].id |
			select(test("held-above|queue-settings|crowded|step-down|slow-region|unexplained"))' ''
}
