# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the share of a CPU that sampling a program takes, from 1 thread to 2,000"
KERNELS=(6.12)
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

SECS=30

# check_ms [OPTION...]: the CPU time of a check and its children, the kernel's included
check_ms() {
	local TIMEFORMAT='%3U %3S' user system

	read -r user system < <({ time blklat check --json --for $SECS "$@" \
		"$disk" >answer.json; } 2>&1)
	echo $((10#${user/./} + 10#${system/./}))
}

# measure WHAT [OPTION...]: one thread reads, and the options add others
measure() {
	local share samples

	spend-time "${@:2}" "/dev/$other" 999 read=1000 &
	pause 2
	share=$(awk "BEGIN { printf \"%.2f\", ($(check_ms --pid $!) - $base_ms) / $SECS / 10 }")
	kill $!
	samples=$(json_value samples cat answer.json)
	figure "$share" "% of a CPU for $1, in $samples samples over $SECS s"
	expect_between "$share" 0.01 2 "$1"
}

run() {
	load_blklat
	disk=$(timed_disk 20)
	other=$(timed_disk 20)
	unset LD_PRELOAD
	base_ms=$(check_ms)
	measure "1 thread"
	measure "100 threads" -t 99
	measure "100 threads that all wake" -b 99
	measure "2,000 threads" -t 1999
}
