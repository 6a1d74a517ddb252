# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the CLI's instructions, from 25 disks to 256"
KERNELS=(6.12)
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"

COMMANDS=("blklat" "blklat --json" "blklat hist" "blklat link")
RUNS=4

# Print thousands of instructions, kernel included. CPU time, since the clock
# leaps while a guest waits for its host's files.
command_cost() {
	local TIMEFORMAT='%3U %3S' user system

	$1 >output
	# The watcher's instructions are not the product's.
	unset LD_PRELOAD
	read -r user system < <({ time for _ in $(seq $RUNS); do
		$1 >output
	done; } 2>&1)
	echo $(((10#${user/./} + 10#${system/./}) * 1000 / RUNS))
}

run() {
	declare -A cost

	load_blklat
	for count in 25 128 256; do
		add_disks "$count"
		timed-io $((count * 200)) "${disks[@]}" >/dev/null
		expect_json "$(blklat hist --json)" '.disks | length' "$count"
		for command in "${COMMANDS[@]}"; do
			cost[$command $count]=$(command_cost "$command")
			figure "${cost[$command $count]}" \
				"thousand in '$command' with $count disks"
		done
	done

	# Were the time quadratic, a late disk would cost 2.5 times an early one.
	for command in "${COMMANDS[@]}"; do
		early=$(((${cost[$command 128]} - ${cost[$command 25]}) / 103))
		late=$(((${cost[$command 256]} - ${cost[$command 128]}) / 128))
		expect_between "$late" 0 $((early * 5 / 4)) \
			"'$command': a disk past 128, against 125% of one before,"
	done
}
