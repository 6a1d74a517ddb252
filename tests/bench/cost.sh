# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="instructions added to a read: on, off, and beside biolatency"
PACKAGES=(libbpf-tools)
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"

run() {
	add_disks 1
	expect_eq "$(</sys/block/nullb0/queue/iostats)" 1 iostats
	bare=$(read_cost)
	on=$(($(blklat_read_cost) - bare))
	figure "$bare" "instructions in a read"
	figure "$on" "added by blklat"
	[[ $KERNEL != arm64 ]] || expect_between "$on" 0 370 "on arm64, blklat"

	blklat set nullb0 --off >/dev/null
	off=$(($(read_cost) - bare))
	unload_blklat
	figure "$off" "added with the disk switched off"
	expect_between "$off" 0 $((on / 3)) "off, against a third of on,"
	expect_between "$(read_cost)" $((bare - 5)) $((bare + 5)) "a bare read again"

	# Debian builds this biolatency for the host only, and it needs BTF.
	[[ $KERNEL == 6.12 ]] || return 0
	start_tracer biolatency -Q -D -F
	rival=$(($(read_cost) - bare))
	stop_tracer
	figure "$rival" "added by biolatency -Q -D -F"
	expect_all_reads "$(biolatency_count)" biolatency
	expect_between "$on" 0 $((rival / 7)) "blklat, against a seventh of that,"
}
