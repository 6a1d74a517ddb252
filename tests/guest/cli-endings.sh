# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="end on a hangup or a failed write; fold idle nbd disks; see through an overlay"
SHARES_BOOT=1
KERNELS=(6.12)
MODULES=(ext4 overlay)

# signalled SIGNAL STATUS COMMAND...: 20 reads, then the signal
signalled() {
	local watcher status=0

	rm -f pid
	MAY_EXIT="1 $2" "${@:3}" "$disk" -- sh -c 'echo $$ >pid; exec sleep 300' >out 2>err &
	watcher=$!
	wait_until test -s pid
	io-script "/dev/$disk" read=0,20
	kill "-$1" $watcher
	wait $watcher || status=$?
	expect_eq $status "$2" "the status of ${*:3}"
	expect_exit 1 is_running "$(<pid)"
}

a_hangup() {
	signalled HUP 129 blklat record -o hup.jsonl -i 600
	expect_json "$(blklat report --json hup.jsonl)" '.captures[0].disks[0].ops.read.count' 20
	signalled HUP 129 blklat hist
	expect_match "$(<out)" $'\nread +20 '
	blklat set "$disk" --slow 1h >/dev/null
	signalled HUP 0 blklat check
	expect_match "$(<out)" ' in 20 requests'

	# shellcheck disable=SC2016 # the inner shell's
	expect_exit 0 nohup blklat hist "$disk" -- sh -c 'kill -HUP $PPID; sleep 1'
}

failed_writes() {
	local command

	for command in "events -f" "hist -i 0.1" "hist -i 0.1 -- sleep 300" check metrics; do
		expect_exit 2 timeout 60 sh -c "exec blklat $command >/dev/full"
		expect_match "$ERR" '^blklat: cannot write the output: No space left' "$command"
	done
	expect_exit 2 timeout 60 sh -c 'exec blklat events -f >&-'
	expect_match "$ERR" 'cannot write the output: Bad file descriptor'

	mkdir full
	mount -t tmpfs -o size=4k none full
	echo '<!DOCTYPE html>' >full/filler
	expect_exit 2 blklat report hup.jsonl --html full/page.html
	expect_match "$ERR" 'No space left'
	expect_eq "$(ls -A full)" filler
}

unconnected_nbd() {
	modprobe nbd nbds_max=3
	expect_match "$(blklat | tr '\n' ' ')" 'Not shown: 3 disks'
	expect_no_match "$(blklat; blklat check; blklat hist; blklat link; blklat metrics)" nbd
	expect_match "$(blklat nbd1)" $'\nnbd1 '
}

an_overlay() {
	mkfs.ext4 -q "/dev/$disk"
	mkdir lower below merged
	mount "/dev/$disk" below
	mkdir below/{'up per',work}
	mount -t overlay -o "lowerdir=$PWD/lower,upperdir=$PWD/below/up per,workdir=$PWD/below/work" none merged
	touch merged/file
	expect_json "$(blklat --json ./merged merged/file)" '.disks[].name' "$disk"
	# As in a container, which cannot see the upper directory.
	mount -t tmpfs none below
	expect_exit 2 blklat ./merged
	expect_match "$ERR" 'is on overlay, which has no disk that can be seen'
}

run() {
	disk=$(make_null_disk memory_backed=1 size=32)
	a_hangup
	failed_writes
	unconnected_nbd
	an_overlay
}
