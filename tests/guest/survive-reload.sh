# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="survive many loads and unloads under load"
SHARES_BOOT=1
DEVICES=(nvme)
SLOW=1
# shellcheck source=tests/guest/lib/load.sh
. "$SRC/tests/guest/lib/load.sh"

# A reader may pin the module, or load it again itself.
reload() {
	wait_until busybox rmmod blklat 2>/dev/null
	busybox insmod blklat.ko 2>/dev/null ||
		wait_until grep -qs live /sys/module/blklat/initstate
}

run() {
	local nvme null cycle

	nvme=$(disk_by_serial nvme)
	null=$(make_null_disk memory_backed=1 irqmode=2 completion_nsec=5000000)
	cp "$(modinfo -n blklat)" .
	start_load "$nvme" "$null"
	for ((cycle = 0; cycle < 200 / FEWER; cycle++)); do
		reload
	done
	stop_load
	expect_counting "$nvme"
}
