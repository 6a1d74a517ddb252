# shellcheck shell=bash
# What report must make of each staged capture, whether it is kept in
# tests/captures/staged or a guest has just recorded it. The causes-* and check-*
# scenarios stage them. Of a finding's words, only names and figures are held.

CAUSES='crowded|step-down|slow-region|held-above|queue-settings|drive-health'
CAUSES+='|memory|sync-mount|slow-layer|slow-member|slow-drive|retries'

# holds FILTER EXPECTED...: of the disk. One jq will do all of a capture's.
holds() {
	while (($#)); do
		HOLDS+=("\"$NAME\" as \$name | .captures[0].disks[0] | $1" "$2")
		shift 2
	done
}

# finding ID: a filter
finding() {
	echo ".findings[] | select(.id == \"$1\")"
}

words_of() {
	jq -r ".captures[0].disks[0] | $(finding "$1") | .text, .advice // empty" <<<"$REPORT"
}

# finds SEVERITY ID [ERE...]: as no symptom of another, and it names each of these
finds() {
	local words pattern

	holds "$(finding "$2") | [.severity, .explained_by]" "[\"$1\",null]"
	words=$(words_of "$2")
	for pattern in "${@:3}"; do
		expect_match "$words" "$pattern" "$NAME: $2"
	done
}

# causes ID...: these, and no others
causes() {
	holds ".findings[].id | select(test(\"^($CAUSES)\$\"))" "$*"
}

# cause ID [ERE...]: the only one
cause() {
	causes "$1"
	finds info "$@"
}

# cleared REQUESTS CHECK...: no cause, in so many or more, and each check passed
cleared() {
	local check

	causes
	holds "[.ops[].count] | add >= $1" true
	for check in "${@:2}"; do
		holds "any(.well[]; . == \"$check\")" true
	done
}

# slowed OP USUAL_MS LEAST_MS MOST_MS FROM_S: once, from within a second of then
slowed() {
	holds '.slowdowns | map([.op, (.usual_ns / 1e6 | round)])' "[[\"$1\",$2]]" \
		".slowdowns[0].mean_ns / 1e6 | round | $3 <= . and . <= $4" true \
		".slowdowns[0].from_ns / 1e9 - $5 | round | fabs <= 1" true
}

# region LEAST MOST LEAST MOST: the bounds of its first sector, and of its last
region() {
	local first last

	read -r first last _ < <(words_of slow-region | grep -oE '\b[0-9]{5,}\b' | xargs)
	expect_between "$first" "$1" "$2" "$NAME: the first sector"
	expect_between "$last" "$3" "$4" "$NAME: the last sector"
}

LIMITS='limits above the disk'
SETTINGS='queue settings'

judge_crowding() {
	case $NAME in
	large-writer)
		cause crowded '\bdd \(pid' ionice
		slowed read 20 40 60 3
		;;
	large-reader)
		cause crowded '\bdd \(pid' ionice
		slowed read 10 80 120 4
		;;
	deep-reader)
		cause crowded '\bfio \(pid'
		slowed read 10 40 50 4
		;;
	trim)
		cause crowded discard fstrim.timer
		slowed read 10 19 21 3
		;;
	buffered-writer)
		cause crowded backup.service 'wbps=.*/backup.service/io.max'
		slowed write 10 100 2000 4
		;;
	there-first)
		cause crowded '\bbackup \(pid' '\b(9[0-9]|100)%' rbps=.*/backup.service/io.max
		;;
	array-check) cause crowded "md0's check" 'sync_speed_max .*sync_speed_min' ;;
	capped-neighbour) cleared 500 "$LIMITS" ;;
	not-the-disk | own-journal) cleared 300 ;;
	large-writer-with-room) cleared 900 crowding ;;
	trim-with-room) cleared 1100 crowding ;;
	deeper-queue-takes-over) cleared 1500 crowding ;;
	buffered-writer-alone) cleared 480 crowding ;;
	*) return 1 ;;
	esac
}

judge_slowdowns() {
	case $NAME in
	step-down)
		cause step-down '\b1[23]\.. MB/s' '\b6\... MB/s' '\b(3[6-9]|4[0-3])[.0-9]* MiB' 'too little'
		slowed write 20 39 41 3
		;;
	step-down-of-reads)
		cause step-down '\b1(1[5-9]|2[0-5]) MiB' offset
		slowed read 8 79 85 4
		;;
	dip)
		cleared 380 crowding
		finds info unexplained 'blklat set --slow'
		slowed write 20 39 41 3
		;;
	region)
		# The log's rate limit may cost a few of the 24 reads, and so one at an edge.
		cause slow-region '\b2[1-4] reads' '\b80\.. ms'
		region 16384 16896 19967 20479
		;;
	region-at-depth-[14])
		cause slow-region 'partition 3'
		region 204000 212999 229000 237999
		;;
	region-below-threshold)
		cleared 192
		holds '.unchecked[] | select(.subject == "slow regions").why | test("--slow")' true
		;;
	region-passed-once) cleared 800 'slow regions' ;;
	wandering-region) cleared 288 'slow regions' ;;
	steady | saturated | mixed | bursty | less-demand)
		cleared 580 crowding 'slow regions' 'slow spells' "$LIMITS" "$SETTINGS"
		;;
	*) return 1 ;;
	esac
}

judge_limits() {
	case $NAME in
	io-max)
		cause held-above io.max secret.service rbps=2000000 IOReadBandwidthMax
		holds '.owners | map(select(.kind == "process" and .read? > 1e6).cgroup) | unique' \
			'["/secret.service"]' \
			'.owners | map(select(.kind == "cgroup").read) | add | . > 7.4e6 and . <= 130 * 65536' true
		;;
	io-max-no-names)
		cause held-above io.max rbps=2000000
		expect_no_match "$REPORT" 'secret|"dd"|"process"'
		;;
	stacked-io-max) cause held-above io.max batch wiops=40 ;;
	buffered-io-max) cause held-above io.max copy wbps=5000000 ;;
	io-latency) cause held-above io.latency '\bwriter\b' '\b2 ms' db.service ;;
	wbt) cause held-above wbt_lat_usec=1000 '\b3\... ms' ;;
	# The floor is one write, but the mean includes the gaps between writes.
	wbt-brief-reader) cause held-above wbt_lat_usec=1000 ' (0\.[89]|1\..) ' ;;
	wbt-woken-writer) cause held-above wbt_lat_usec=500 '\b1\... ms' ;;
	dirty-limit) cause held-above '\bdd\b' vm.dirty_bytes=8000000 ;;
	far-below-io-max) cleared 900 "$LIMITS" ;;
	below-stacked-io-max) cleared 4000 "$LIMITS" ;;
	idle-io-latency) cleared 600 "$LIMITS" ;;
	wbt-writer-alone | usual-dirty-limit) cleared 12800 "$LIMITS" ;;
	wbt-target-met) cleared 9700 "$LIMITS" ;;
	below-dirty-limit) cleared 384 "$LIMITS" ;;
	*) return 1 ;;
	esac
}

judge_settings() {
	case $NAME in
	max-sectors) cause queue-settings '\b16 KiB' /sys/block/nullb0/queue/max_sectors_kb ;;
	queue-depth-1) cause queue-settings /sys/block/sda/device/queue_depth ;;
	read-ahead) cause queue-settings read_ahead_kb 16384 ;;
	bfq) cause queue-settings bfq ;;
	below-max-sectors) cleared 300 "$SETTINGS" ;;
	deep-queue) cleared 600 "$SETTINGS" ;;
	queue-depth-1-one-reader) cleared 150 "$SETTINGS" ;;
	usual-read-ahead | read-ahead-used | read-ahead-direct) cleared 400 "$SETTINGS" ;;
	no-scheduler) cleared 1536 "$SETTINGS" ;;
	long-queue)
		cleared 990 'stuck requests'
		holds '.findings[] | .severity + ":" + .id' 'info:queued info:slow-requests' \
			'.ops.read.total.max_ns > 1e9' true
		;;
	*) return 1 ;;
	esac
}

judge_throughout() {
	case $NAME in
	swapping) cause memory '\bperl swapped' 'memory.high of worker.service' '\b30 MiB' ;;
	rereading) cause memory 'memory.max of db.service' '\b24 MiB' ;;
	short-of-ram) cause memory RAM ;;
	swapping-to-zram | reading-once | backup-again) cleared 1000 memory ;;
	sync-mount-ext4 | sync-mount-vfat)
		cause sync-mount "${NAME##*-}" remount,async
		expect_no_match "$REPORT" 'sync less often'
		;;
	sync-mount-*-read | program-syncs) cleared 80 ;;
	snapshot) cause slow-layer '\blv\b' snapshot '\b16\.. ms' ;;
	crypt) cause slow-layer '\bsecret\b' AES ;;
	fuse)
		cause slow-layer fuseblk ntfs3
		expect_no_match "$REPORT" 'faster drive would\.'
		;;
	frozen) cause slow-layer frozen ;;
	plain-volume | snapshot-rewritten) cleared 600 layers ;;
	slow-mirror | slow-stripe | slow-btrfs)
		causes slow-member
		finds warning slow-member '\b30\.. ms' '\b2\... ms'
		;;
	even-mirror) cleared 200 'array members' ;;
	write-mostly | unlike-btrfs) cleared 100 ;;
	*) return 1 ;;
	esac
}

judge_kinds() {
	case $NAME in
	slow-hard-disk | slow-large-reads)
		causes slow-drive
		finds warning slow-drive 'hard disk'
		;;
	healthy-hard-disk) cleared 200 'speed for its kind' ;;
	slow-after-pauses | slow-in-a-queue | slow-of-no-kind)
		cleared 24
		holds 'any(.unchecked[]; .subject == "speed for its kind")' true
		;;
	shingled)
		causes step-down
		finds warning step-down 'SMR\) is likely'
		;;
	misaligned) cause queue-settings 'sda1 .*alignment_offset' 'back it up' ;;
	cache-off) cause queue-settings write_cache 'power cut' ;;
	beside-misaligned | cache-off-reads) cleared 200 "$SETTINGS" ;;
	retries)
		causes retries
		finds warning retries '\b6 requests'
		;;
	busy-host)
		cleared 600 retries
		holds '.ops.read.requeues >= 30' true
		;;
	unpacking | building | database | backing-up) cleared 50 ;;
	*) return 1 ;;
	esac
}

# These ran in real time, where a busy host adds stalls of its own.
judge_faults() {
	case $NAME in
	lasting-writes | lasting-reads)
		holds "$(finding step-down).text | capture(\"after (?<mib>[0-9.]+) MiB\").mib |
			tonumber | . > 100 and . < 170" true
		;;
	new-drive) cleared 0 "the drive's log" ;;
	critical-warning | warning-in-a-run)
		causes drive-health
		finds warning drive-health spare reliability '[Bb]ack up'
		;;
	worn-emmc) cause drive-health 100% 80% ;;
	heat) finds warning temperature '\b50 C' '\b49 C' ;;
	undervoltage) finds error undervoltage ;;
	disk-returns) finds warning disk-lost ;;
	stuck) finds error stuck ;;
	slow-writes)
		holds '.ops | [.read.count, .write.count]' '[0,22]'
		finds info slow-writes ceiling
		;;
	slow-flushes) finds info slow-flushes '\b49 flushes' ;;
	card-stall)
		finds warning stalls
		expect_no_match "$(words_of stalls)" 'waking|spinning|fstrim'
		;;
	timeout)
		finds error timeouts
		holds "$(finding io-errors)" ''
		;;
	timeouts-with-aspm)
		finds error timeouts pcie_aspm.policy=performance
		expect_no_match "$(words_of timeouts)" 'fstrim|flash|spinning'
		holds '.findings[] | select(.severity != "info" and .explained_by == null).id' timeouts \
			"$(finding stalls) | [.explained_by, .advice]" '["timeouts",null]'
		;;
	usb-recovery)
		finds error timeouts
		holds "$(finding drive-bound)" ''
		;;
	faults-in-a-run)
		HOLDS=('[.captures[0].disks[] | .name + ":" + (.findings[] |
			select(.severity != "info" and (.id | test("stall|slow") | not)).id)] | sort[]'
			'nullb0:disk-lost nullb0:io-errors nvme0n1:link-lapsed nvme0n1:temperature')
		;;
	*) return 1 ;;
	esac
}

# judge_capture FILE
judge_capture() {
	local NAME=${1##*/} REPORT HOLDS=()

	NAME=${NAME%.jsonl}
	expect_exit 0 blklat report --json "$1"
	REPORT=$OUT
	judge_crowding || judge_slowdowns || judge_limits || judge_settings ||
		judge_throughout || judge_kinds || judge_faults ||
		fail "there is no verdict for $1"
	expect_json "$REPORT" "${HOLDS[@]}"
}
