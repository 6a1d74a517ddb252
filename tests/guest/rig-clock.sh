# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="under icount, no time passes while the guest waits for the host's files"
SHARES_BOOT=1
ICOUNT=1
# There the writes themselves take that long.
NOT_KERNELS=(debug)

# If the clock leapt, each of these requests would take up to a second.
run() {
	local began=${EPOCHREALTIME/./} turn

	for ((turn = 0; turn < 50; turn++)); do
		echo "$turn" >"$SHARE/turn"
	done
	expect_between $((${EPOCHREALTIME/./} - began)) 1 500000 "microseconds for 50 writes"
}
