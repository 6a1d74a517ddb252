# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="count under dm and md, and where disks or queues share their tags"
SHARES_BOOT=1
MODULES=(dm-multipath dm-round-robin raid1)
# shellcheck source=tests/guest/lib/window.sh
. "$SRC/tests/guest/lib/window.sh"

# map NAME TABLE: print the name of a new dm disk
map() {
	dmsetup create "$1" --table "$2"
	dmsetup info -c --noheadings -o blkdevname "$1"
}

run() {
	local linear mirrors=() paths=() shared=() disk jobs=() multipath

	# Four LUNs on one host, whose two queues have one set of tags.
	make_scsi_disk max_luns=4 submit_queues=2 host_max_queue=16 \
		ndelay=200000 >/dev/null
	wait_until can_open sdd
	shared=(sda sdb)
	paths=(sdc sdd)
	linear=$(make_null_disk)
	mirrors=("$(make_null_disk size=16 memory_backed=1)"
		"$(make_null_disk size=16 memory_backed=1)")

	map linear "0 65536 linear /dev/$linear 0" >/dev/null
	multipath=$(map multipath "0 65536 multipath 0 0 1 1 round-robin 0 2 1 \
/dev/sdc 1 /dev/sdd 1")
	mdadm --build /dev/md0 --level=1 --raid-devices=2 --assume-clean \
		"${mirrors[@]/#//dev/}"
	set -- "${shared[@]}" "${paths[@]}" "$linear" "${mirrors[@]}" "$multipath"
	window "$@"

	for disk in "${shared[@]}" dm-0 "$multipath" md0; do
		jobs+=("--name=$disk" "--filename=/dev/$disk")
	done
	start_trace block_rq_complete
	run_fio --ioengine=libaio --iodepth=16 --rw=randrw --bsrange=4k-32k \
		--size=8M --number_ios=100 --numjobs=2 --cpus_allowed=0-1 \
		--cpus_allowed_policy=split "${jobs[@]}"
	window "$@"
	# A request-based dm disk completes each request twice.
	for disk in "${shared[@]}" "$linear" "${mirrors[@]}" "$multipath"; do
		expect_as_stat "$disk"
	done
	# A path's stat also counts the requests that it was too busy to take.
	for disk in "${paths[@]}"; do
		expect_grew "$disk" \
			read.{count,timed}="$(traced " $(trace_name "$disk") R")" \
			write.{count,timed}="$(traced " $(trace_name "$disk") W")" \
			read.bytes=$(($(grew "$disk.read_sectors") * 512)) \
			write.bytes=$(($(grew "$disk.write_sectors") * 512))
	done

	# Its flushes reach the paths as requests that stat takes for reads.
	direct write "$multipath" 4k 1 conv=fsync
	window "$multipath" "${paths[@]}"
	expect_as_stat "$multipath" 1
	expect_eq $(($(grew sdc.flush.timed) + $(grew sdd.flush.timed))) 1 \
		"flushes on the paths"
	expect_eq $(($(grew sdc.reads) + $(grew sdd.reads))) 1 "stat's reads"
	mdadm --stop /dev/md0
}
