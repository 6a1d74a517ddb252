DESCRIPTION="report names the cause in each staged capture, and none in its near misses"

STAGED=$SRC/tests/captures/staged

run() {
	# shellcheck source=tests/host/lib/verdicts.sh
	. "$SRC/tests/host/lib/verdicts.sh"
	for capture in "$STAGED"/*.jsonl; do
		judge_capture "$capture"
	done
	expect_json "$(blklat report --json "$STAGED"/{io-max,max-sectors}.jsonl)" \
		'.comparison.differs | index("settings") != null' true
	expect_match "$(blklat report "$STAGED"/{io-max,max-sectors}.jsonl)" \
		'max_sectors_kb=[0-9]{3,} +\(io-max\).*max_sectors_kb=16 +\(max-sectors\)'
}
