# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="Prometheus scrapes a guest's metrics, agrees with hist, and answers the docs"

MODEL='a"} 1,b="\n<i>'

# In the guest: metrics before and after some I/O, in which Gen3 falls to Gen2.
take_readings() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	cd "$SHARE" || exit
	set_link nvme0n1 3 1
	forget_links
	modprobe sd_mod
	modprobe scsi_debug add_host=0
	printf %s "$MODEL" >/sys/module/scsi_debug/parameters/inq_product
	echo 1 >/sys/bus/pseudo/drivers/scsi_debug/add_host
	wait_until can_open sda
	blklat metrics -o before.prom

	dd if=/dev/nvme0n1 of=/dev/null bs=4k count=1500 iflag=direct status=none
	dd if=/dev/nvme0n1 of=/dev/null bs=256k count=100 iflag=direct status=none
	dd if=/dev/zero of=/dev/nvme0n1 bs=4k count=200 oflag=direct status=none
	retrain nvme0n1 2 1
	wait_until eval 'blklat metrics | grep -q "generation.* 2$"'
	blklat metrics -o after.prom
	blklat hist --json nvme0n1 >hist.json
}

# serve NAME ARGUMENT...: on a free port of loopback, which is left in $URL
serve() {
	"$@" --web.listen-address=127.0.0.1:0 &>"$1.log" &
	servers+=($!)
	wait_until grep -qs 'Listening on' "$1.log"
	URL=http://$(grep -m 1 -oE '127\.0\.0\.1:[1-9][0-9]+' "$1.log")
}

# query PROMQL: its result as JSON
query() {
	promtool query instant -o json "$URL" "$1"
}

answers() {
	[[ $(query "$1" 2>/dev/null) == *value* ]]
}

publish() {
	cp "$1" textfiles/draft
	mv textfiles/draft textfiles/blklat.prom
}

start_servers() {
	mkdir textfiles
	publish before.prom
	servers=()
	trap 'kill "${servers[@]}"; wait' EXIT
	serve prometheus-node-exporter --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory=textfiles
	cat >prometheus.yml <<-END
		global: {scrape_interval: 1s, evaluation_interval: 1s}
		rule_files: ["$SRC/prometheus/alerts.yml"]
		scrape_configs:
		- {job_name: node, static_configs: [targets: ["${URL#*//}"]]}
	END
	serve prometheus --config.file=prometheus.yml --storage.tsdb.path=data
}

# bucket_of METRIC SECONDS: how many of that metric's bounds are below it
bucket_of() {
	sed -n "s/^$1_bucket{device=\"nvme0n1\",op=\"read\",le=\"\([0-9.]*\)\".*/\1/p" \
		after.prom | awk -v time="$2" '$1 < time { n++ } END { print n + 0 }'
}

# compare METRIC TIME OP PERCENTILE
compare() {
	local own theirs

	own=$(jq ".disks[0].ops.$3.$2.percentiles_ns.\"$4\" / 1e9" hist.json)
	theirs=$(query "histogram_quantile($4 / 100,
		rate($1_bucket{device=\"nvme0n1\", op=\"$3\"}[1h]))" | jq -r '.[0].value[1]')
	expect_between "$theirs" 1e-6 10 "Prometheus's figure"
	expect_between $(($(bucket_of "$1" "$theirs") - $(bucket_of "$1" "$own"))) -1 1 \
		"the buckets from $own to $theirs, for $3 $2 p$4"
}

check_examples() {
	local example count=0

	while read -rd '' example; do
		expect_json "$(query "$example")" \
			'any(.[].value[1]; test("^[0-9]"))' true
		count=$((count + 1))
	done < <(awk '/^```$/ { on = 0; printf "%c", 0 } on; /^```promql/ { on = 1 }' \
		"$SRC/docs/metrics.md")
	expect_eq "$count" "$(grep -c promql "$SRC/docs/metrics.md")" examples
}

# names FILE...: of metrics, without a histogram's suffixes
names() {
	grep -ohE 'blklat_[a-z_]+' "$@" | sed -E 's/_(bucket|sum|count)$//' | sort -u
}

run() {
	PATH=$("$SRC/tests/rig/unpack" prometheus)/usr/bin:$PATH
	"$SRC/tests/rig/guest" --share "$PWD" --device nvme \
		"set -e; MODEL=${MODEL@Q}; $(declare -f take_readings); take_readings"
	expect_exit 0 promtool check metrics <after.prom
	expect_eq "$OUT$ERR" '' "promtool's remarks"
	expect_eq "$(names "$SRC"/{docs/metrics.md,prometheus/alerts.yml})" \
		"$(names after.prom)" "the metrics of the docs and the rules"

	start_servers
	wait_until answers 'blklat_link_generation == 3'
	publish after.prom
	wait_until answers 'blklat_link_generation == 2'
	expect_json "$(query 'count({__name__=~"blklat_.*"})')" \
		'.[].value[1]' "$(grep -vc '^#' after.prom)"
	expect_json "$(query 'blklat_disk_info{device="sda"}')" '.[].metric.model' "$MODEL"

	for percentile in 50 90 99 99.9; do
		compare blklat_device_duration_seconds device read "$percentile"
	done
	compare blklat_device_duration_seconds device write 50
	compare blklat_queue_duration_seconds queue read 99
	compare blklat_request_duration_seconds total read 99
	check_examples
	wait_until answers 'ALERTS{alertname="BlklatLinkDegraded"}
		and on (device) ALERTS{alertname="BlklatLinkSlowerThanYesterday"}'
}
