# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What goes on while a survive-* scenario does its worst: fio writes and
# verifies, and readers check that no counter ever goes down.

# shellcheck source=tests/guest/lib/window.sh
. "$SRC/tests/guest/lib/window.sh"

# Requests a second. They leave an emulated CPU time for the scenario.
LOAD_IOPS=100
READER_PAUSE_MS=200
CROWD_PAUSE_MS=100
[[ ${KERNEL-} != debug ]] || LOAD_IOPS=15 READER_PAUSE_MS=1500 CROWD_PAUSE_MS=3000

# fio writes so many blocks, and then reads them back.
VERIFY_BATCH=8

# Wait for each disk under load to verify a batch that it has yet to write.
await_progress() {
	local -A reads
	local disk

	for disk in "${LOADED[@]}"; do
		read -r "reads[$disk]" _ <"/sys/block/$disk/stat"
	done
	for disk in "${LOADED[@]}"; do
		wait_until has_read "$disk" $((reads[$disk] + 2 * VERIFY_BATCH - 1))
	done
}

# start_fio DISK...
start_fio() {
	local disk jobs=()

	LOADED=("$@")
	for disk; do
		jobs+=("--name=$disk" "--filename=/dev/$disk")
	done
	fio --thread --direct=1 --minimal --output=load.log --ioengine=libaio \
		--iodepth=8 --rw=randwrite --bsrange=4k-16k --size=8M \
		--rate_iops="$LOAD_IOPS" --time_based --runtime=1h \
		--verify=crc32c --verify_backlog=$VERIFY_BATCH --verify_fatal=1 \
		--verify_state_save=0 "${jobs[@]}" &
	FIO=$!
	await_progress
}

# start_readers COUNT PAUSE_MS
start_readers() {
	watch-counters "$1" "$2" >readers.log &
	READERS=$!
}

start_load() {
	start_fio "$@"
	start_readers 2 "$READER_PAUSE_MS"
}

stop_fio() {
	local fields reports=0

	await_progress
	kill "$FIO"
	wait "$FIO" || true
	while IFS=';' read -ra fields; do
		[[ ${fields[0]-} == 3 ]] || continue
		expect_eq "${fields[4]}" 0 "fio's error on ${fields[2]}"
		reports=$((reports + 1))
	done <load.log
	expect_eq "$reports" "${#LOADED[@]}" "fio's jobs"
}

stop_readers() {
	local status=0

	kill "$READERS" || true
	wait "$READERS" || status=$?
	expect_match "$status: $(<readers.log)" '^0: [1-9][0-9]* readings' readers
}

stop_load() {
	stop_fio
	stop_readers
}

# expect_counting DISK: after all that, it is still measured
expect_counting() {
	window "$1"
	direct read "$1" 4k 20
	window "$1"
	expect_as_stat "$1"
}

# keep_busy DISK: read it until it fails, without starving the scenario
keep_busy() {
	nice -n 19 busybox dd "if=/dev/$1" of=/dev/null bs=4k iflag=direct 2>/dev/null &
}

disk_id() {
	json_value id blklat hist --json "$1"
}
