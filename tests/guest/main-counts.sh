# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="over a fio run, agree with fio and stat on nvme, sdhci and uas"
DEVICES=(nvme sd uas)

# shellcheck disable=SC2016 # jq's variables
BY_DISK='[., inputs] as [$fio, $ours, $before, $after] | $ours.disks | map(.name as $name | {
	ours: [.ops.read, .ops.write],
	fio: ($fio.jobs[] | select(.jobname == $name) | [.read, .write]),
	stat: [range(2) | $after[$name][.] - $before[$name][.]]
})'

requests_in_stat() {
	echo "[$(disk_stat "$1" reads),$(disk_stat "$1" writes)]"
}

# run_fio OPTION...: a job on each disk. Leaves fio's report, ours and stat's in $all.
run_fio() {
	local disk jobs=() before=() after=()

	for disk in "${disks[@]}"; do
		jobs+=("--name=$disk" "--filename=/dev/$disk")
		before+=("\"$disk\":$(requests_in_stat "$disk")")
	done
	blklat hist --json "${disks[@]}" -- fio --thread --direct=1 --rw=randrw \
		--output-format=json --output=fio.json "$@" "${jobs[@]}" >hist.json
	for disk in "${disks[@]}"; do
		after+=("\"$disk\":$(requests_in_stat "$disk")")
	done
	local IFS=,
	all="$(<fio.json) $(<hist.json) {${before[*]}} {${after[*]}}"
}

# expect_agreement ALL OURS THEIRS: two filters, which give figures above zero
expect_agreement() {
	local theirs

	theirs=$(jq -c "$BY_DISK | map($3)" <<<"$1")
	expect_match "$theirs" '^\[(\[[1-9][0-9]*,[1-9][0-9]*\],?){3}\]$' "$3"
	expect_within "$BY_DISK" "$1" "map(.ours | map($2))" "$theirs"
}

run() {
	disks=("$(disk_by_serial nvme)" "$(disk_by_serial sd)" "$(disk_by_serial uas)")

	run_fio --bs=4k --io_size=800k
	on_host expect_agreement "$all" .device.count '.fio | map(.total_ios)'
	on_host expect_agreement "$all" .count .stat
	# We time a part of what fio does.
	expect_within "$BY_DISK" "$all" 'map([.ours, .fio] | transpose[]
		| .[0].total.mean_ns < .[1].lat_ns.mean) | unique' '[true]'

	run_fio --bsrange=512-128k --io_size=3m --ioengine=libaio --iodepth=8
	on_host expect_agreement "$all" .bytes '.fio | map(.io_bytes)'
	on_host expect_agreement "$all" .device.count .stat
	expect_within "$BY_DISK" "$all" \
		'map(.ours[] | .untimed, .errors) | unique' '[0]' \
		'map(.ours[] | .count == (.device.buckets | map(.[2]) | add)) | unique' \
		'[true]'
}
