# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="record outlives a module that goes in the middle of a reading"
SHARES_BOOT=1
KERNELS=(6.12)
SLOW=1
DEVICES=(nvme)

run() {
	echo /bin/false >/proc/sys/kernel/modprobe
	blklat record -o busy.jsonl -i 10ms --no-sensors &
	recorder=$!
	wait_until test -s busy.jsonl
	for _ in {1..30}; do
		unload_blklat
		load_blklat
		pause 0.1
	done
	expect_exit 0 kill $recorder
	expect_exit 0 wait $recorder
	expect_json "$(blklat report --json busy.jsonl)" \
		'.captures[0].disks[0].restarts > 0' true
}
