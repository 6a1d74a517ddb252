# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="metrics equal the kernel's counters, and -o never leaves half a file"
SHARES_BOOT=1
KERNELS=(6.12)
DEVICES=("nvme,blkdebug")
MODULES=(loop)

# value SERIES: as it is in $OUT, less "blklat_" and the quotes
value() {
	awk -v want="blklat_$1" '{ gsub(/"/, "") } $1 == want { print $2 }' <<<"$OUT"
}

has() {
	local OUT

	OUT=$(blklat metrics "$nvme")
	[[ $(value "$1") == "$2" ]]
}

check_figures() {
	null=$(make_null_disk irqmode=2 completion_nsec=3000000 badblocks=+4096-4103)
	dd if="/dev/$null" of=/dev/null bs=16k count=25 iflag=direct status=none
	expect_exit 1 dd if=/dev/zero of="/dev/$null" bs=4k seek=512 count=1 oflag=direct
	expect_exit 0 as_user blklat metrics
	reads="device=$null,op=read" count=$(disk_stat "$null" reads)
	expect_eq "$(value "requests_total{$reads}")" "$count" reads
	expect_eq "$(value "bytes_total{$reads}")" $(($(disk_stat "$null" read_sectors) * 512))
	expect_eq "$(value "device_duration_seconds_bucket{$reads,le=0.002097152}")" 0
	expect_eq "$(value "device_duration_seconds_bucket{$reads,le=+Inf}")" "$count"
	expect_between "$(value "device_duration_seconds_sum{$reads}")" 0.075 60
	expect_eq "$(value "errors_total{device=$null,op=write}")" 1 errors
	expect_eq "$(value "link_transfers_per_second{device=$nvme}")" 2500000000
	expect_between "$(grep -c "device=\"$nvme\"" <<<"$OUT")" 300 400 series
	expect_eq "$(grep -cE "loop0|link_.*$null" <<<"$OUT")" 0 "series of what is unknown"
	expect_exit 0 blklat metrics loop0
	expect_eq "$(value 'disk_enabled{device=loop0}')" 0

	# A busy host may have made one of the partition scan.
	stalls=$(json_value stalls blklat hist --json "$nvme")
	hold_next nvme read
	dd if="/dev/$nvme" of=/dev/null bs=4k count=1 iflag=direct status=none &
	wait_until has "stuck_requests{device=$nvme}" 1
	release nvme
	wait $!
	expect_exit 0 has "stalls_total{device=$nvme}" $((stalls + 1))
}

check_replacing() {
	mkdir out
	mount -t tmpfs -o size=1M tmpfs out
	echo old >out/m.prom
	exec {reader}<out/m.prom
	expect_exit 0 blklat metrics -o out/m.prom
	expect_eq "$OUT$ERR" ''
	expect_eq "$(cat <&"$reader")" old "what an earlier reader sees"
	expect_eq "$(stat -c %a out/m.prom)" 644 mode
	whole=$(cksum out/m.prom)
	expect_match "$(tail -n 1 out/m.prom)" '^blklat_link_'

	# There is room for the draft's start, but not for its end.
	expect_exit 1 dd if=/dev/zero of=out/filler bs=4k
	truncate -s -8K out/filler
	expect_exit 2 blklat metrics -o out/m.prom
	expect_match "$ERR" 'cannot write out/m.prom: No space left'
	rm out/filler
	expect_exit 2 as_user blklat metrics -o /etc/m.prom
	expect_match "$ERR" 'Permission denied'
	mkfifo out/pipe
	expect_exit 2 blklat metrics -o out/pipe
	expect_match "$ERR" 'not a regular file'

	echo /bin/false >/proc/sys/kernel/modprobe
	unload_blklat
	expect_exit 2 blklat metrics -o out/m.prom
	expect_eq "$(cksum out/m.prom)" "$whole" "the file after those failures"
	expect_eq "$(ls -A out)" $'m.prom\npipe' files
}

run() {
	nvme=$(disk_by_serial nvme)
	check_figures
	check_replacing
}
