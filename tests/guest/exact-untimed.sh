# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="take no latency from a request whose start was not seen"
SHARES_BOOT=1
DEVICES=("nvme,blkdebug")
BLKLAT=installed
# shellcheck source=tests/guest/lib/window.sh
. "$SRC/tests/guest/lib/window.sh"

start_held_read() {
	hold_next nvme read
	direct read "$disk" 4k 1 &
	reader=$!
	wait_until in_flight "$disk" 1
	# The kernel counts a request as in flight just before it is issued.
	wait_until grep -qs state=in_flight /sys/kernel/debug/block/"$disk"/hctx*/busy
}

end_held_read() {
	release nvme
	wait "$reader"
}

at_load() {
	start_held_read
	load_blklat
	end_held_read
	window "$disk"
	expect_grew "$disk" read.{count,untimed}=1 read.bytes=4096 \
		read.{timed,queued,totalled}=0
}

# One read is stamped and ends unseen. With a single tag, the next takes its
# slot, starts unseen and is seen to end.
at_switch_on() {
	start_held_read
	blklat set "$disk" --off >/dev/null
	end_held_read
	start_held_read
	blklat set "$disk" --on >/dev/null
	end_held_read
	window "$disk"
	expect_grew "$disk" reads=2 read.{count,untimed}=1 read.timed=0
}

slots_exceed() {
	(($(json_value slots_bytes blklat hist --json "$1") > $2))
}

# The monitor regrows the slots while the read is held, or else before it starts.
try_regrowth() {
	local slots

	slots=$(json_value slots_bytes blklat hist --json "$disk")
	hold_next nvme read
	# With no program to start, the read is almost always first.
	{
		echo "$1" >"/sys/block/$disk/queue/nr_requests"
		read -rd ''
	} <"/dev/$disk" &
	reader=$!
	wait_until in_flight "$disk" 1
	wait_until slots_exceed "$disk" "$slots"
	end_held_read
	window "$disk"
	expect_grew "$disk" read.count=1
	(($(grew "$disk.read.untimed")))
}

at_regrowth() {
	local depth

	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	echo 0 >"/sys/block/$disk/queue/read_ahead_kb"
	for ((depth = 1100; depth < 2048; depth += 50)); do
		try_regrowth "$depth" && break
	done
	expect_grew "$disk" read.untimed=1 read.timed=0
}

run() {
	disk=$(disk_by_serial nvme)
	taskset -pc 0 $BASHPID >/dev/null
	at_load
	at_switch_on
	at_regrowth

	direct read "$disk" 4k 10
	window "$disk"
	expect_as_stat "$disk"
}
