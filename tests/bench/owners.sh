# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the instructions of a sample of owners, from 500 processes to 5,000"
KERNELS=(6.12)
MEMORY=2048
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

SAMPLES=10

# Print thousands of instructions, kernel included, for so many whole intervals.
record_cost() {
	local TIMEFORMAT='%3U %3S' user system

	unset LD_PRELOAD
	read -r user system < <({ time blklat record --names --no-sensors --force \
		-o run.jsonl -i "${2:-1}" -c "$1"; } 2>&1)
	echo $(((10#${user/./} + 10#${system/./}) * 1000))
}

sample_cost() {
	local start

	start=$(record_cost 1 "${2:-1}")
	echo $((($(record_cost $(($1 + 1)) "${2:-1}") - start) / $1))
}

grow_to() {
	local processes=(/proc/[0-9]*) count

	for ((count = ${#processes[@]}; count < $1; count++)); do
		LD_PRELOAD='' busybox sleep 1d &
	done
}

run() {
	declare -A cost

	load_blklat
	disk=$(timed_disk 20)
	for number in {1..20}; do
		make_cgroup "$number.service"
		sh -c "$(inside "$number.service") busybox dd if=/dev/$disk of=/dev/null count=1 iflag=direct" 2>/dev/null
	done
	grow_to 500
	# The first run pays for loading the program.
	record_cost 2 >/dev/null
	idle=$(sample_cost 50 10)
	figure "$idle" "thousand in an idle interval with 500 processes"
	expect_between "$idle" 0 2000 "an idle interval"

	sh -c "$(inside 1.service) dd if=/dev/$disk of=/dev/null bs=4k iflag=direct" &
	for count in 500 1500 5000; do
		grow_to "$count"
		cost[$count]=$(sample_cost $SAMPLES)
		expect_match "$(tail -n 1 run.jsonl)" '"name":"dd","cgroup":"/1.service"'
		figure "${cost[$count]}" "thousand in a busy interval with $count processes"
	done
	expect_between "${cost[500]}" 0 20000 "500 processes"
	expect_between $(((cost[5000] - cost[1500]) / 35)) 0 $(((cost[1500] - cost[500]) / 8)) \
		"100 processes past 1,500, against 125% of those before,"
}
