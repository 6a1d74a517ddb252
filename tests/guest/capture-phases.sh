# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a load's phases and fio's jobs are reported apart, at their true rates"
SHARES_BOOT=1
ICOUNT=1
KERNELS=(6.12)

# make_disk MS: each request takes so long, whatever its size
make_disk() {
	make_null_disk "completion_nsec=$(($1 * 1000000))" irqmode=2 max_sectors=2048
}

our_own_load() {
	local fast slow

	fast=$(make_disk 10) slow=$(make_disk 20)
	expect_exit 0 blklat check --load --markdown -o both.jsonl "$fast" "$slow"
	expect_match "$OUT" "^\| \| drive \| link \| sequential \| MB/s \| of ceiling \| random "
	expect_match "$OUT" "$fast. .* deep \| 8[23]. \| - \| 4 KiB, 1 deep \| (99..|100) \| 10\.. ms"
	expect_match "$OUT" "$slow. .* deep \| 4[01]. \| - \| 4 KiB, 1 deep \| (49..|50.0) \| 20\.. ms"
	echo "$OUT"
	expect_exit 2 blklat check --load -o both.jsonl "$fast"
	expect_match "$ERR" "exists already"

	expect_exit 0 blklat check --load --json -o slow.jsonl "$slow"
	expect_json "$(blklat report --json slow.jsonl)" \
		'.captures[0].disks[0].load' "$(jq -c '.disks[0].load' <<<"$OUT")"
	expect_exit 0 blklat report both.jsonl slow.jsonl
	expect_match "$OUT" 'slow  against the first \(sequential\): 0\.50x the MB/s'
	expect_match "$OUT" 'random IOPS +[0-9.]+ +[0-9.]+ 0\.50x'
	expect_no_match "$OUT" 'read IOPS'
}

fio_jobs() {
	local disk

	disk=$(make_disk 5)
	blklat record -o fio.jsonl "$disk" -- sh -c "sleep 1.4; fio --output-format=json \
		--output=fio.json --filename=/dev/$disk --direct=1 --ioengine=libaio \
		--time_based --runtime=4300ms --name=large --rw=read --bs=256k --iodepth=4 \
		--name=small --stonewall --rw=randread --bs=4k --iodepth=2; sleep 2"
	blklat report --markdown fio.jsonl | head -n 4
	# shellcheck disable=SC2016 # jq's variables
	expect_json "$(blklat report --json fio.jsonl | jq --slurpfile fio fio.json \
		'[.captures[0].disks[0].phases, $fio[0].jobs] | transpose')" \
		'.[] | .[0].iops / .[1].read.iops | . > 0.98 and . < 1.02' 'true true' \
		'map(.[0] | [.mean_bytes / 1024, .depth] | map(round))' '[[256,4],[4,2]]'
}

run() {
	our_own_load
	fio_jobs
}
