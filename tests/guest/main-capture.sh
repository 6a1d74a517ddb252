# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a capture of fio says what hist says, and Gen2 and Gen3 compare as such"
KERNELS=(6.12 arm64 armhf)
DEVICES=(nvme:SECRET42)

check_against_hist() {
	local reads

	reads=$(disk_stat "$disk" reads)
	blklat hist --json "$disk" -- blklat record -o fio.jsonl -i 0.05 -- \
		fio --name=mixed --filename="/dev/$disk" --thread --direct=1 \
		--rw=randrw --bssplit=4k/70:16k/20:128k/10 --ioengine=libaio \
		--iodepth=4 --number_ios=600 --rate_iops=600 --fsync=50 \
		--output-format=json --output=fio.json >hist.json
	blklat report --json fio.jsonl >report.json
	expect_within '[., inputs] | { hist: .[0].disks[0], capture: .[1].captures[0],
		report: .[1].captures[0].disks[0], fio: .[2].jobs[0] }' \
		"$(cat hist.json report.json fio.json)" \
		'.report.ops == .hist.ops' true \
		'.report.trouble == .hist.trouble' true \
		'.report.ops.read.count' $(($(disk_stat "$disk" reads) - reads)) \
		'.report.ops.read.bytes == .fio.read.io_bytes' true \
		'.report.ops.write.bytes == .fio.write.io_bytes' true \
		'.report.ops.read.device.percentiles_ns."99" > 0' true \
		'.capture.intervals > 3' true \
		'.capture.kernel' "$(uname -r)" \
		'.report.model' 'QEMU NVMe Ctrl' \
		'.report.link.type' pcie
	expect_no_match "$(<fio.jsonl)" 'SECRET42|secret-host' "the capture"
}

# record_at GEN
record_at() {
	set_link "$disk" "$1" 1
	forget_links
	blklat record -o "gen$1.jsonl" "$disk" -- dd if="/dev/$disk" of=/dev/null \
		bs=64k count=100 iflag=direct status=none
}

check_generations() {
	record_at 2
	record_at 3
	unload_blklat
	expect_json "$(blklat report --json gen2.jsonl gen3.jsonl)" \
		'[.captures[].disks[0].link.gen]' '[2,3]' \
		'.comparison.differs' '["link"]' \
		'.comparison.rows[0] | [.op, .measure, .values]' \
		'["read","count",[100,100]]'
	expect_exit 0 blklat report gen2.jsonl gen3.jsonl
	expect_match "$OUT" \
		$'What differs:\n  link +PCIe Gen2 x1  \\(gen2\\)\n +PCIe Gen3 x1  \\(gen3\\)\n'
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	echo secret-host >/proc/sys/kernel/hostname
	disk=$(disk_by_serial SECRET42)
	check_against_hist
	check_generations
}
