# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="credit I/O to the right process and disk, also once it has exited"
ICOUNT=1
SLOW=1
KERNELS=(6.12 6.1 7.x)
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

# owners DISK SHELL_COMMAND: the MiB of each name in a capture
owners() {
	blklat record --names --force -o run.jsonl "$1" -- sh -c "$2"
	jq -s '[.[].disks[]?.owners[]? | select(.kind == "process")] | group_by(.name)
		| map({key: .[0].name, value: (. as $all | reduce ("read", "written", "discarded", "buffered", "unsure") as $key
			({}; .[$key] = ($all | map(.[$key] // 0) | add / 1048576 | round)))}) | from_entries' run.jsonl
}

# No packaged kernel has io.latency, so the files that show it are made up.
latency_target() {
	local device writer

	device=$(<"/sys/block/$1/dev")
	mount -t tmpfs none $CGROUPS
	mkdir $CGROUPS/db.service
	echo "$device target=2000" >$CGROUPS/db.service/io.latency
	while echo "$device rbytes=$((SECONDS + 1))${EPOCHREALTIME: -6}" >stat; do
		mv stat $CGROUPS/db.service/io.stat
		pause 0.3
	done &
	writer="./writer if=/dev/zero of=/dev/$1 bs=4k oflag=direct status=none &"
	stage idle-io-latency "$1" "$writer sleep 2.5; kill \$!; wait"
	echo '[<0>] blkcg_iolatency_throttle+0x1/0x2' >stack
	stage io-latency "$1" \
		"$writer mount --bind stack /proc/\$!/task/\$!/stack; sleep 2.5; kill \$!; wait"
}

run() {
	disk=$(timed_disk 4)
	other=$(timed_disk 4)
	for name in reader writer $'odd\e[1m) 7'; do
		cp "$(command -v dd)" "$name"
		"./$name" --version >/dev/null
	done
	writes="./writer if=/dev/zero of=/dev/$disk bs=1M status=none"
	reads="of=/dev/null bs=64k iflag=direct status=none"
	# Bytes that are in flight at an interval's end are credited less exactly.
	next_interval=': >mark; until [ run.jsonl -nt mark ]; do sleep 0.1; done'
	# The first sample to be written may have begun earlier; the second cannot have.
	fresh_sample="$next_interval; $next_interval"

	# The open disk keeps its pages dirty after their writer has gone.
	expect_json "$(owners "$disk" "exec 3</dev/$disk; $writes count=24; $fresh_sample; sync /dev/$disk")" \
		'.writer | [.written, .buffered, .unsure]' '[24,24,0]'
	expect_json "$(owners "$disk" "$next_interval; printf %6291456s x >/dev/$disk; printf %3145728s x >/dev/$other")" \
		'[(map(.written) | add), (map(.buffered) | add)]' '[6,6]'
	expect_json "$(owners "$disk" "for i in \$(seq 30); do $writes oflag=direct count=2; sleep 0.05; done")" \
		'.writer | [.written > 52, .written <= 60, .buffered]' '[true,true,0]' \
		'del(.writer) | map(.written) | add // 0 | . < 8' true
	# The other disk is flushed on exit, so a sample must begin and end before then.
	expect_json "$(owners "$disk" "exec 3</dev/$other; ./reader if=/dev/zero of=/dev/$other bs=1M count=40 status=none; $writes oflag=direct count=8; $fresh_sample")" \
		'[.writer.written >= 7, (del(.writer) | map(.written) | add < 2)]' '[true,true]'
	expect_json "$(owners "$disk" "./reader if=/dev/$other $reads count=600 & ./odd* if=/dev/$disk $reads count=600; wait \$!")" \
		'.["odd\u001b[1m) 7"] | .read > 34 and .unsure > 30' true
	expect_json "$(owners "$disk" "./reader if=/dev/$other $reads count=600 & ./odd* if=/dev/$disk $reads bs=4k count=700; wait \$!")" \
		'has("reader")' false
	expect_no_match "$(blklat report run.jsonl)" $'\e'

	trimmed=$(timed_disk 1500 memory_backed=1 discard=1)
	expect_json "$(owners "$trimmed" "blkdiscard -f -l 64M -p 32M /dev/$trimmed 2>/dev/null")" \
		'.blkdiscard.discarded >= 32' true
	latency_target "$disk"
}
