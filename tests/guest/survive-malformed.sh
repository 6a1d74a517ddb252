# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="refuse a flood of malformed requests, and change nothing"
SHARES_BOOT=1
DEVICES=(nvme)
SLOW=1
# shellcheck source=tests/guest/lib/load.sh
. "$SRC/tests/guest/lib/load.sh"

run() {
	local disk id count=$((20000 / FEWER))

	disk=$(disk_by_serial nvme)
	id=$(disk_id "$disk")
	window "$disk"
	start_load "$disk"
	expect_eq "$(send-malformed 1 $((4 * count)) "$id")" "$((4 * count)) refused" \
		"from root"
	expect_eq "$(as_user send-malformed 2 $count "$id")" "$count refused" \
		"from a user"
	stop_load
	window "$disk"
	expect_as_stat "$disk"
	# The requests asked for it to be off, with a threshold of microseconds.
	expect_json "$(blklat hist --json "$disk")" \
		'.disks[0] | [.enabled, .slow_ns >= 5e7]' '[true,true]'
}
