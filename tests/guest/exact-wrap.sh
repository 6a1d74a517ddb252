# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="time a request whose deadline wraps to zero, on 32 bits"
KERNELS=(armhf)
ICOUNT=1
# shellcheck source=tests/guest/lib/window.sh
. "$SRC/tests/guest/lib/window.sh"

# The kernel starts its jiffies this long before they wrap.
WRAP_S=300

run() {
	local disk uptime

	disk=$(make_null_disk irqmode=2 completion_nsec=500000)
	window "$disk"
	read -r uptime _ </proc/uptime
	# Deadlines pass zero in two to three seconds, and the reads take five.
	echo $(((WRAP_S - ${uptime%.*} - 3) * 1000)) >"/sys/block/$disk/queue/io_timeout"
	direct read "$disk" 4k 10000
	window "$disk"
	expect_as_stat "$disk"
}
