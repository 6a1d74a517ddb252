# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Compare what blklat counted in a stretch of time with what the kernel did.

declare -gA OPENED=() CLOSED=()
TRACING=/sys/kernel/tracing
STAT_FIELDS=(reads read_merges read_sectors _ writes write_merges write_sectors
	_ _ _ _ discards _ discard_sectors _ flushes)

# Add the kernel's counters and blklat's to the array named, as "DISK.KEY".
read_counters() {
	local -n counters=$1
	local disk values index listed

	blklat hist --json "${@:2}" >hist.json
	listed=$(list-counters <hist.json)
	eval "counters+=($listed)"
	for disk in "${@:2}"; do
		read -ra values <"/sys/block/$disk/stat"
		for index in "${!STAT_FIELDS[@]}"; do
			counters["$disk.${STAT_FIELDS[index]}"]=${values[index]}
		done
	done
}

# window DISK...: for each, end a window once it is idle, and begin the next
# A disk's first window begins when it appears.
window() {
	local disk key

	for disk; do
		wait_until in_flight "$disk" 0
	done
	for key in "${!CLOSED[@]}"; do
		OPENED[$key]=${CLOSED[$key]}
	done
	read_counters CLOSED "$@"
}

# Names are reused, so a disk that is removed must be forgotten.
forget_windows() {
	OPENED=() CLOSED=()
}

# grew DISK.KEY...: by how much, in the last window
grew() {
	local key growth=()

	for key; do
		[[ ${CLOSED[$key]-} ]] || fail "there is no counter $key"
		growth+=($((${CLOSED[$key]} - ${OPENED[$key]-0})))
	done
	echo "${growth[*]}"
}

# expect_grew DISK KEY=AMOUNT...
expect_grew() {
	local pair key

	for pair in "${@:2}"; do
		key=$1.${pair%=*}
		[[ ${CLOSED[$key]-} ]] || fail "there is no counter $key"
		expect_eq $((${CLOSED[$key]} - ${OPENED[$key]-0})) "${pair#*=}" "$key"
	done
}

# expect_as_stat DISK [EMPTY_WRITES]: all agree, and no request went untimed
# The kernel's writes include our "other", and those that only carry a flush.
expect_as_stat() {
	local reads read_sectors writes write_sectors discards discard_sectors
	local flushes others other_bytes op timed=()

	read -r reads read_sectors writes write_sectors discards discard_sectors \
		flushes others other_bytes < <(grew "$1".{read{s,_sectors},write{s,_sectors}} \
			"$1".{discard{s,_sectors},flushes,other.{count,bytes}})
	((reads + writes + discards)) || failed "$1 did nothing"
	expect_grew "$1" read.{count,timed,queued,totalled}="$reads" \
		write.{count,timed,queued,totalled}=$((writes - others - ${2-0})) \
		discard.{count,timed}="$discards" flush.{count,timed}="$flushes" \
		read.bytes=$((read_sectors * 512)) \
		write.bytes=$((write_sectors * 512 - other_bytes)) \
		discard.bytes=$((discard_sectors * 512)) other.untimed=0
}

# start_trace EVENT...: record those block tracepoints, and no others
start_trace() {
	echo "${@/#/block:}" >"$TRACING/set_event"
	: >"$TRACING/trace"
}

# traced ERE: how many of the recorded events match
traced() {
	grep -cE "$1" "$TRACING/trace" || true
}

# The kernel's "MAJOR,MINOR" for a disk, as tracepoints print it.
trace_name() {
	local number

	read -r number <"/sys/block/$1/dev"
	echo "${number/:/,}"
}

# direct read|write DISK SIZE COUNT [OPERAND...]: one request after another
direct() {
	local ends=("if=/dev/$2" of=/dev/null iflag=direct)

	[[ $1 == read ]] || ends=(if=/dev/zero "of=/dev/$2" oflag=direct)
	dd "${ends[@]}" "bs=$3" "count=$4" status=none "${@:5}"
}

run_fio() {
	fio --thread --direct=1 --output=fio.log --eta=never "$@" ||
		fail "fio failed" "$(<fio.log)"
}
