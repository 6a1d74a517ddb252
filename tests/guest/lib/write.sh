# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# check --write beside fio, on one file system.

# shellcheck source=tests/guest/lib/file-systems.sh
. "$SRC/tests/guest/lib/file-systems.sh"

# Each is named for the phase that it stands for. Into a buffer that is less
# aligned than ours, 7.x's btrfs reads some data twice.
fio_phases() {
	fio --thread --direct=1 --output-format=json --filename="$1/fio.tmp" --size=48M \
		--iomem_align=1M \
		--name=sequential_write --rw=write --bs=1M --ioengine=libaio --iodepth=8 \
		--name=sequential --stonewall --rw=read --bs=1M --ioengine=libaio --iodepth=8 \
		--name=random --stonewall --rw=randread --number_ios=300 \
		--name=random_write --stonewall --rw=randwrite --number_ios=300 \
		--name=commit --stonewall --rw=randwrite --number_ios=100 --fdatasync=1
}

# agrees_with_fio TYPE
agrees_with_fio() {
	local disk before ours theirs written

	disk=$(keeping_disk 8 320 cache_size=1)
	make_file_system "$1" "$disk" "$1"
	echo precious >"$1/kept"
	before=$(contents "$1")
	written=$(disk_stat "$disk" write_sectors)
	ours=$(blklat check --write --json "$1/kept" 2>progress)
	written=$((($(disk_stat "$disk" write_sectors) - written) / 2048))
	if [[ $1 == btrfs || $1 == f2fs ]]; then
		# Their own trees and logs take a little more room after any work.
		expect_between "$(contents "$1" | tail -n 1)" $((${before##*$'\n'} * 97 / 100)) 1e9 "free on $1"
		expect_eq "$(contents "$1" | sed '$d')" "${before%$'\n'*}" "$1 afterwards"
	else
		wait_until has_contents "$1" "$before"
	fi
	expect_match "$(<progress)" "At most [0-9]+ MiB .* [0-9.]+ MiB in[[:space:]]$PWD/$1"
	expect_between $written 16 110 "MiB written on $1, a quarter and the random phases,"

	[[ $1 != btrfs ]] || chattr +C "$1"
	theirs=$(fio_phases "$1")
	# shellcheck disable=SC2016 # jq's variables
	expect_within '[., inputs] as [$ours, $fio] | $ours.disks[0] + { fio: $fio.jobs }' "$ours$theirs" \
		".load as \$load | .fio[] | [\"$1\", .jobname, \$load[.jobname].iops / (.read.iops + .write.iops)] |
			select(.[2] < 0.9 or .[2] > 1.1)" '' \
		'.fio | length' 5 \
		'.load.read_back | [.bytes >= 16 * 1048576, .wrong_bytes]' '[true,0]' \
		'.load[("random", "random_write")].percentiles_ns["50"] / 1e6 | round' '8 8' \
		'.load.commit | .percentiles_ns["50"] * .iops / 1e9 | . > 0.8 and . < 1.2' true \
		'.load[("sequential", "random", "sequential_write")].others_share < 0.1' 'true true true' \
		'.findings[].id' ''
	umount "$1"
	remove_null_disk "$disk"
}
