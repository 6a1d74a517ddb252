# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="by default, eight busy disks on 64 CPUs share no row"
KERNELS=(6.12)
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"
ICOUNT=
CPUS=64
MEMORY=2048

run() {
	make_scsi_disk max_luns=8 delay=0 lbpws=1 >/dev/null
	wait_until -t 300 test -b /dev/sdh
	load_blklat
	for ((cpu = 0; cpu < CPUS; cpu++)); do
		taskset -c "$cpu" every-request 1 /dev/sd[a-h]
	done
	pause 2
	bytes=$(blklat --json | jq .module.percpu_bytes)
	figure $((bytes / 1024)) "KiB of per-CPU rows"
	expect_eq "$bytes" $((8 * CPUS * 21 * 8192)) "all 21 rows, for each disk and CPU,"
}
