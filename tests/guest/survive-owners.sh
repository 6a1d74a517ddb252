# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="count owners through a flood of processes, killed readers, unplugs and unloads"
TIME_LIMIT=120
# The debug kernel has no cgroups, so on the others poison what is freed.
KERNEL_ARGS=('slub_debug=FZP,kmalloc-*')
CGROUPS=/sys/fs/cgroup

# watching NAME [INTERVAL]: start a reader
watching() {
	blklat record --names --no-sensors -o "$1.jsonl" -i "${2:-0.1}" &
	wait_until test -s "$1.jsonl"
}

churn() {
	local disk

	while [[ ! -e stop ]]; do
		disk=$(make_null_disk memory_backed=1 size=8)
		dd if=/dev/zero "of=/dev/$disk" bs=64k count=16 status=none
		brief-readers processes 40 "/dev/$disk"
		remove_null_disk "$disk"
	done
}

# More than a CPU's table holds, and than a reader's: none of the bytes is lost.
flood() {
	local reader

	watching flood 1h
	reader=$!
	brief-readers processes "$1" "/dev/$disk"
	kill $reader
	wait $reader
	expect_json "$(tail -n 1 flood.jsonl)" \
		".disks[] | select(.name == \"$disk\").owners | map(select(.name? == \"brief-readers\").read) | add" \
		$(($1 * 4096))
}

none_is_dying() {
	grep -qx 'nr_dying_descendants 0' $CGROUPS/cgroup.stat
}

# The reader's entries are all that holds these cgroups, until it takes them or dies.
removed_cgroups() {
	local taker killed number

	mount -t cgroup2 none $CGROUPS
	watching taker 1h
	taker=$!
	MAY_EXIT=137 watching killed 1h
	killed=$!
	for number in {1..20}; do
		mkdir "$CGROUPS/$number.scope"
		(echo 0 >"$CGROUPS/$number.scope/cgroup.procs" &&
			exec brief-readers processes "$number" "/dev/$disk")
		rmdir "$CGROUPS/$number.scope"
	done
	pause 1
	expect_match "$(<$CGROUPS/cgroup.stat)" 'nr_dying_descendants 20'
	kill -9 $killed
	wait $killed 2>/dev/null || true
	kill $taker
	wait $taker
	wait_until none_is_dying
	expect_json "$(tail -n 1 taker.jsonl)" \
		'.disks[].owners[]? | select(.kind == "cgroup" and .cgroup == "/20.scope").read' $((20 * 4096))
}

kills_and_unloads() {
	local survivor churner

	churn &
	churner=$!
	watching survivor
	survivor=$!
	for round in 1 2 3; do
		MAY_EXIT=137 watching "killed$round"
		kill -9 $!
		wait $! 2>/dev/null || true
		unload_blklat
	done
	touch stop
	wait $churner
	wait_until test -d /sys/module/blklat
	wait_until reads_show
	kill $survivor
	wait $survivor
}

reads_show() {
	cp /usr/bin/dd latecomer
	./latecomer "if=/dev/$disk" of=/dev/null count=1 iflag=direct status=none
	grep -q latecomer survivor.jsonl
}

run() {
	disk=$(make_null_disk)
	flood 3500
	[[ $KERNEL == debug ]] || removed_cgroups
	kills_and_unloads
	chmod a+r "/dev/$disk"
	expect_json "$(as_user blklat record --names -o - -i 1h -- brief-readers processes 5 "/dev/$disk" | tail -n 1)" \
		".disks[] | select(.name == \"$disk\") | [has(\"ops\"), has(\"owners\")]" '[true,false]'
}
