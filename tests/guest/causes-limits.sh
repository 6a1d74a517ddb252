# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name a cgroup's io.max and a small max_sectors_kb, and keep names out of captures"
ICOUNT=1
NOT_KERNELS=(debug)
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

run() {
	disk=$(timed_disk 4)
	reads="dd if=/dev/$disk of=/dev/null iflag=direct status=none"

	make_cgroup secret.service "$disk" rbps=2000000
	limited="$(inside secret.service) $reads bs=64k count=130"
	expect_named 'info held-above: Reads ran into the io.max of secret.service \(rbps=2000000\).*IOReadBandwidthMax' \
		"$disk" "$limited"
	expect_json "$(jq -s '[.[].disks[]?.owners[]?]' run.jsonl)" \
		'map(select(.kind == "process" and .name == "dd").cgroup) | unique' '["/secret.service"]' \
		'map(select(.kind == "cgroup").read) | add | . > 7.4e6 and . <= 130 * 65536' true
	expect_nothing "small reads, far below the limit" "$disk" \
		"$(inside secret.service) $reads bs=4k count=900"

	blklat record -o plain.jsonl "$disk" -- sh -c "$limited"
	expect_no_match "$(<plain.jsonl)" 'secret|"dd"|"process"'
	expect_match "$(blklat report plain.jsonl)" 'io.max of a cgroup \(rbps=2000000\)'

	echo 16 >"/sys/block/$disk/queue/max_sectors_kb"
	expect_named "info queue-settings: .* 16 KiB, the most that max_sectors_kb.*/sys/block/$disk/queue/max_sectors_kb" \
		"$disk" "$reads bs=96k count=300"
	expect_match "$(blklat report plain.jsonl run.jsonl)" \
		'settings +max_sectors_kb=[0-9]{3,}  \(plain\)[[:space:]]+max_sectors_kb=16  \(run\)'
	expect_nothing "reads that need no cutting" "$disk" "$reads bs=16k count=300"
}
