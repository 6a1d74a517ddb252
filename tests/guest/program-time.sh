# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="a program's shares of time are within 10 points of its own clock's"
ICOUNT=1
KERNELS=(6.12)
KERNEL_ARGS=(lsm=yama)
MODULES=(ext4)
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

# compare_shares WHAT ANSWER OWN [SHARE=FILTER]...: filters of OWN; the rest are 0
compare_shares() {
	local pair known='' line

	for pair in "${@:4}"; do
		known+="${pair%=*}: (${pair#*=}),"
	done
	line=$(jq -r --argjson own "$3" "(\$own | {${known%,}}) as \$known"' | .program |
		(.shares + .storage) as $got | ($known + {storage: ($known |
		del(.cpu, .runnable, .other) | add // 0)}) as $known |
		([$got | to_entries[] | .value - ($known[.key] // 0) | fabs] | max) as $error |
		"\($error * 1000 | round / 10) \($known | tojson) against \($got |
		map_values(select(. > 0) * 1000 | round / 1000) | tojson)"' <<<"$2")
	expect_between "${line%% *}" 0 10 "the largest error in points of $1, ${line#* },"
}

# spends 'FILE SECS STEP...' [KEY=STEP]...: as $USER_PREFIX, if that is set
spends() {
	# shellcheck disable=SC2086 # both are lists of words
	expect_exit 0 ${USER_PREFIX-} blklat check --json "$disk" -- spend-time $1
	on_host compare_shares "${USER_PREFIX-root}: $1" "$OUT" "$ERR" "${@:2}"
}

# each_wait FILE
each_wait() {
	spends "$1 1 read=600 write=600 sleep=600" read=.read write=.write other=.sleep
	spends "$1 1 sync=900 sleep=600" sync=.sync other=.sleep
	spends "$1 1 fault=900 sleep=600" paging=.fault other=.sleep
	spends "$1 1 aio=1200 aio_idle=800" read=.aio other=.aio_idle
	spends "$1 1 uring=1200 uring_idle=800" write=.uring other=.uring_idle
}

# What only looks like a wait, while another program keeps the disk busy.
near_misses() {
	spend-time "/dev/$disk" 60 read=1000 >/dev/null &
	spends "$1 1 aio=0 aio_idle=2000" read=.aio other=.aio_idle
	spends "$1 2 uring=0 uring_idle=500" write=.uring other=.uring_idle
	spends "$1 1 vfork=200" other=.vfork
	kill $!
}

follows_a_pid() {
	local pid threads

	spend-time -t 1 mnt/file 1 sleep=1500 aio=1800 aio_idle=1200 >own &
	pid=$!
	pause 0.2
	threads=("/proc/$pid/task/"*)
	[[ ${threads[0]##*/} != "$pid" ]] || threads=("${threads[1]}")
	expect_exit 2 blklat check --pid "${threads[0]##*/}"
	expect_match "$ERR" "thread of process $pid"
	expect_exit 2 as_user blklat check --pid $pid
	expect_match "$ERR" "another user's.*sudo"
	expect_json "$(blklat check --json --pid $pid --for 1200ms "$disk")" \
		'.program | [.name, (.wall_ns / 1e8 | round)]' '["spend-time",12]'
	# As in a kernel without task I/O accounting.
	mount --bind /dev/null "/proc/$pid/io"
	expect_exit 0 blklat check --json --pid $pid "$disk"
	wait $pid
	on_host compare_shares "--pid, no accounting" "$OUT" "$(<own)" \
		'read=.aio / (1 - .sleep)' 'other=.aio_idle / (1 - .sleep)'

	expect_json "$(blklat check --json --for 2 "$disk")" \
		'[.program, (.disks[0].window_ns / 1e9 | round)]' '[null,2]'
	expect_exit 0 timeout --preserve-status -s INT 2 blklat check --pid $$ "$disk"
	expect_match "$OUT" '^[^ ]+ did not wait for storage: it slept'
	expect_exit 0 blklat check --for 1 "$disk" -- sh -c 'sleep 2; echo last'
	expect_match "$OUT" '^sh did not wait.* of 1[.0-9]* s.*last$'
}

ends_at_a_reused_pid() {
	local pid check

	sleep 9 &
	pid=$!
	blklat check --json --pid $pid "$disk" >reused.json &
	check=$!
	pause 1
	kill -STOP $check
	kill $pid
	wait $pid || true
	echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid
	spend-time mnt/file 1 read=1000 >/dev/null &
	expect_eq $! $pid "the next pid"
	kill -CONT $check
	wait $check $pid
	expect_json "$(<reused.json)" '.program | [.name, .shares.storage, .wall_ns < 1.3e9]' \
		'["sleep",0,true]'
}

# shellcheck disable=SC2016 # for the inner shell
keeps_orphans() {
	expect_exit 0 blklat check --json "$disk" -- sh -c \
		'(spend-time mnt/file 2 read=100 >/dev/null & echo $! >orphan); sleep 3; ! test -e /proc/$(cat orphan)'
	expect_eq "$ERR" '' "the complaint of an orphan that was not reaped"
	on_host compare_shares "an orphan" "$OUT" '[0.667, 0.333]' 'read=.[0]' 'other=.[1]'

	fsfreeze -f mnt
	(pause 2 && fsfreeze -u mnt) &
	expect_exit 0 blklat check --json "$disk" -- spend-time mnt/file 0.01 write=0
	on_host compare_shares "a frozen file system" "$OUT" 1 held=.
}

records() {
	blklat record -o plain.jsonl "$disk" -- spend-time mnt/file 1 read=2000 sleep=1000 >/dev/null
	expect_no_match "$(<plain.jsonl)" spend-time
	expect_match "$(blklat report plain.jsonl)" \
		'^The program waited for storage for 6[0-9]% of 3[.0-9]* s, nearly all in reads'
	as_user blklat record -o - --names "$disk" -- sleep 1 >named.jsonl
	expect_match "$(blklat report named.jsonl)" '^sleep did not wait for storage'
}

run() {
	disk=$(timed_disk 4 size=32 memory_backed=1)
	mkfs.ext4 -qF -E nodiscard,lazy_itable_init=0 "/dev/$disk"
	mkdir mnt
	# Newer kernels have no such module.
	modprobe -q crc32c_generic || true
	mount "/dev/$disk" mnt
	dd if=/dev/zero of=mnt/file bs=64k count=1 conv=fsync status=none
	chmod 666 mnt/file

	each_wait mnt/file
	spends "mnt/file 1 child=1500 sleep=1500" read=.child other=.sleep
	spends "mnt/file 1 cpu=250 read=750" cpu=.cpu read=.read
	# Samples at even moments would keep step with it.
	spends "mnt/file 6 read=40 sleep=9" read=.read other=.sleep
	near_misses mnt/file
	follows_a_pid
	ends_at_a_reused_pid
	keeps_orphans
	records

	echo 1 >/proc/sys/kernel/yama/ptrace_scope
	USER_PREFIX=as_user each_wait mnt/file
	USER_PREFIX=as_user near_misses mnt/file
	expect_no_match "$(dmesg)" 'ptrace attach|psi: inconsistent'

	# A request ends while the sampler has the only CPU.
	disk=$(make_null_disk irqmode=2 completion_nsec=200000)
	spends "/dev/$disk 1 read=2000" 'read=1 - .on_cpu' cpu=.on_cpu
	spends "/dev/$disk 1 aio=2000" 'read=1 - .on_cpu' cpu=.on_cpu
}
