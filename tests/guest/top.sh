# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="drive top in tmux: keys, pause, resize, colour, ASCII and refusals"
SHARES_BOOT=last
DEVICES=("nvme,blkdebug")
KERNELS=(6.12)
PACKAGES=(tmux)
TIME_LIMIT=600

# start COMMAND: at 80x24, in place of the one before
start() {
	tmux resize-window -x 80 -y 24 \; respawn-pane -k \
		"stty -g >before; $1; echo status \$?; stty -g | cmp - before && echo sane; exec cat"
}

# see ERE: wait for a match, and leave the screen in $SCREEN
# It counts tries, since a guest booted on a busy host may have a fast clock.
see() {
	local tries=0

	until SCREEN=$(tmux capture-pane -p) && [[ $SCREEN =~ $1 ]]; do
		((++tries < 300)) || fail "the screen never matched $1" "$SCREEN"
		pause 0.2
	done
	passed "the screen matches $1"
}

# press KEY ERE
press() {
	tmux send-keys -- "$1"
	see "$2"
}

attributes() {
	tmux capture-pane -pe | tr -cd '\033' | wc -c
}

check_refusals() {
	expect_exit 2 blklat top
	expect_match "$ERR" 'needs a terminal.*blklat hist -i 1'
	expect_eq "$OUT" ''
	start 'MAY_EXIT=2 blklat top | cat'
	see 'needs a terminal.*blklat hist -i 1'
	start 'export MAY_EXIT=2; TERM=dumb blklat top; TERM=no-such blklat top'
	see 'type "dumb".*type "no-such".*status 2.sane'
}

# Every read of the null disk takes 50 ms or more.
check_map() {
	start 'blklat top'
	see "^$null \(1 of 2\).*no PCIe.*whole map( +[0-9.]+){2} +- +[0-9.]+ms .*q quit$"
	expect_eq "$(wc -l <<<"$SCREEN")" 24 lines
	expect_match "$SCREEN" 'all operations, device time, 1 s a column; requests ░ 1\+ ▒'
	read -r _ _ iops _ _ p50 _ < <(grep '^whole map' <<<"$SCREEN")
	read -r from below < <(awk '/│/ { if (/│ *[^ ]/) row = $1 + 0 " " above
		above = $1 + 0 } END { print row }' <<<"$SCREEN")
	expect_between "$from" 1 "${p50%ms}" "the lowest row in use"
	expect_between "$below" 50 999 "the row above it"
	expect_between "${p50%ms}" 49 999 p50
	expect_between "$iops" 0.1 100 IOPS

	see "Busiest: dd \(pid $reader\)"
	press o 'read, device time.*│ *[░▒▓█]'
	press Right 'write, device time.*No such I/O.*whole map +0.00 +0.00( +-){4}'
	press Left 'read, device'
	press t 'read, queue time'
	press t 'read, total time'
	press - ' 10 s a column.*│ *[░▒▓█].* 300s '
	press - ' 60 s a column.* 30min '
	press + ' 10 s a column'
	press + ' 1 s a column'
}

check_opening() {
	start "blklat top $nvme"
	see '│█.*Bars: all since counting began'
	press '?' '^d +the next disk.*any key returns'
	press x "^$nvme"

	blklat record --history -i 1 -- dd if="/dev/$nvme" of=/dev/null bs=4k count=50 \
		iflag=direct status=none
	start "blklat top $nvme"
	see ' 10 s a column.*whole map( +[0-9.]+){2} +[0-9]+% +[0-9]'
	rm -r /run/blklat
}

check_resize() {
	tmux resize-window -x 120 -y 40
	see $'\n''[^│]{7}│[ ░▒▓█]{111}[░▒▓█].* 105s .*q quit$'
	expect_eq "$(wc -l <<<"$SCREEN")" 40 lines
	tmux resize-window -x 30 -y 5
	see '^Needs 64x16'
	tmux resize-window -x 80 -y 24
	see "^$null .* 60s .*q quit$"
}

check_link_and_events() {
	press d "^$nvme \(2 of 2\)  QEMU NVMe.*PCIe Gen3 x1 \(8 GT/s\)  ok"
	hold_next nvme read
	dd if="/dev/$nvme" of=/dev/null bs=4k count=1 iflag=direct status=none &
	see '1 stuck for [^|]* 0 timeouts'
	release nvme
	see '1 slow, 1 stall, 0 errors.* ago  slow read of 4 KiB at sector 0'
	retrain "$nvme" 2 1
	see 'PCIe Gen2 x1 \(5 GT/s\)  degraded.*from 8 GT/s x1 to 5 GT/s x1'
	expect_match "$(tmux capture-pane -pe)" $'\033''\[31mPCIe Gen2'
}

# What happens in a pause is there afterwards.
check_pause() {
	press o 'write, total time.*No such I/O'
	press p 'PAUSED.*p resume'
	paused=$SCREEN
	dd if=/dev/zero of="/dev/$nvme" bs=1M count=32 oflag=direct status=none
	pause 2
	expect_eq "$(tmux capture-pane -p)" "$paused" "the paused screen"
	press t 'PAUSED.*write, device time.*No such I/O'
	press p '│ *[░▒▓█].*whole map( +[0-9.]+){2} +[0-9]+% .*p pause'
}

check_plain() {
	start "NO_COLOR=1 LC_ALL=C setpriv --reuid=65534 blklat top $null"
	see "^$null  .*ms \| *[.+*#].*with sudo.*q quit$"
	expect_eq "$(tr -d ' -~\n' <<<"$SCREEN")" '' "what is not ASCII"
	expect_eq "$(attributes)" 0 "escape sequences"

	kill "$reader"
	wait "$reader" || true
	remove_null_disk "$null"
	see 'This disk has gone away'
	make_null_disk
	see 'no PCIe.* 0 slow'
}

# With no modprobe, asking for the module cannot bring it back.
check_unload() {
	echo /bin/false >/proc/sys/kernel/modprobe
	unload_blklat
	see 'The module has been unloaded'
	load_blklat
	see 'no PCIe'
	pkill -TERM -P "$(tmux display -p '#{pane_pid}')"
	see '^status 0.sane$'
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	nvme=$(disk_by_serial nvme)
	set_link "$nvme" 3 1
	forget_links
	null=$(make_null_disk irqmode=2 completion_nsec=50000000)
	dd if="/dev/$null" of=/dev/null bs=4k count=1 iflag=direct status=none
	dd if="/dev/$null" of=/dev/null bs=4k iflag=direct status=none &
	reader=$!
	as_user true
	tmux -f /dev/null new-session -d cat \; set status off \; \
		set default-shell /bin/sh

	check_refusals
	check_map
	check_resize
	check_link_and_events
	check_pause
	press q '^status 0.sane$'
	check_opening
	check_plain
	check_unload
}
