# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2016 # the inner scenario expands what is quoted here
DESCRIPTION="fail a scenario on a wrong or vacuous assertion, or a crash of blklat"

# judge STATUS BODY: run a scenario that asserts one truth, and then BODY
judge() {
	echo "run() { expect_eq 1 1; $2"$'\n}' >inner/scenario.sh
	# Were the assertions broken, they could not be trusted to say so.
	local status=0
	env -C inner "$SRC/tests/rig/scenario" ./scenario.sh &>said || status=$?
	((status == $1)) || fail "status $status, not $1, after: $2" "$(<said)"
}

passes() {
	judge 0 "$1"
	passed "passes: $1"
}

# fails BODY WORDS: and for that reason
fails() {
	judge 1 "$1"
	[[ $(<said) == *"$2"* ]] || fail "no '$2' after: $1" "$(<said)"
	passed "fails: $1"
}

check_values() {
	passes 'expect_eq "" ""; expect_between 1.5 1 2; expect_between -1 -1 -1'
	fails 'expect_eq ab "a*"' 'expected: a*'
	fails 'empty=; expect_eq $empty $empty' 'takes 2 or 3 arguments, not 0'
	fails 'expect_between 3 1 2' 'expected: 1 to 2'
	fails 'expect_between 0 1 2' 'expected: 1 to 2'
	fails 'expect_between "" 0 2' 'expected: 0 to 2'
	fails 'expect_between null 0 2' 'expected: 0 to 2'
	passes 'expect_exit 3 sh -c "echo a; echo b >&2; exit 3"; [[ $OUT$ERR == ab ]]'
	fails 'expect_exit 1 true' 'exits 0, not 1'
	fails 'expect_exit 0' 'wants a status and a command'
	fails 'expect_exit "" true' 'wants a status and a command'
	fails 'wait_until' 'wants a command'
	passes '(exit 3) & pause 0.01; expect_exit 3 wait $!'
}

check_patterns() {
	local assertion

	passes 'expect_match abc "^a.c$"; expect_match "" "^$"; expect_no_match abc d'
	passes 'expect_match "a\\n" "a\\\\n"'
	fails 'expect_match abc d' 'expected a match'
	fails 'expect_match "" d' 'expected a match'
	fails 'expect_no_match abc b' 'expected no match'
	fails 'expect_no_match "" d' 'is empty'
	fails 'expect_no_match " " d' 'is empty'
	for assertion in expect_match expect_no_match; do
		fails "$assertion abc '('" 'not a valid pattern'
		fails "$assertion abc ''" 'any text matches'
		fails "$assertion abc 'd|'" 'any text matches'
		fails "$assertion abc 'd*'" 'any text matches'
		fails "$assertion d '\\d'" 'an ERE has no'
		fails "$assertion abc" 'takes 2 or 3 arguments'
	done
}

check_json() {
	local filter

	export JSON='{"a": {"b": null, "c d": 2}, "list": [{"n": 1}, {"n": 2, "m": 3}]}'
	passes 'expect_json "$JSON" .a.b null .a.typo? null ".a | has(\"typo\")" false'
	fails 'expect_json "$JSON" .a.b null .list[0].n 2' 'expected: 2'
	fails 'expect_json "$JSON" .a.b' 'wants pairs'
	fails 'expect_json "$JSON" ".a |" ""' 'a bad filter'
	fails 'expect_json "$JSON" "" "$(jq -c . <<<"$JSON")"' 'a bad filter'
	fails 'expect_json "$JSON" .list.n ""' 'a bad filter'
	fails 'expect_json "" .a ""' 'not one JSON document'
	fails 'expect_json "{" .a ""' 'not one JSON document'
	fails 'expect_json null . null' 'not one JSON document'
	fails 'expect_json "$JSON $JSON" .a.b null' 'not one JSON document'
	fails 'expect_json "$JSON" .list[2] null' 'there is no 2'

	# Each is given what jq itself prints, so only the key is at fault.
	for filter in .typo .a.typo .typo.b '.a."typo"' '.a["typo"]' '.typo | length' \
		'.typo // 0' '.list | map(select(.typo))' '.a | {b, typo}' \
		'"\(.typo)"' 'try .typo catch 0' '. as $all | $all.typo' \
		'getpath(["a", "typo"])'; do
		FILTER=$filter fails \
			'expect_json "$JSON" "$FILTER" "$(jq -cr "$FILTER" <<<"$JSON")"' \
			'there is no "typo"'
	done
}

# Making the keys strict must change no filter's meaning.
check_filters_against_jq() {
	local filter pairs=()

	for filter in '.a."c d"' '.list[-1].n' '.list[1:][0]' '.list[].n' \
		'.list[.list[0].n].m' '[.list[].m?]' '.list[0] | {n, k: .n}' \
		'"\(.list[0].n).n"' 'if .a.b then .a else .list[0].n + 0.5 end' \
		'reduce .list[] as $each (0; . + $each.n)' 'del(.a, .list[0].n)' \
		'.list[].n |= . + 1' '[.. | numbers]' '.list | max_by(.n).m'; do
		pairs+=("$filter" "$(jq -cr "$filter" <<<"$JSON" | paste -sd ' ')")
	done
	expect_json "$JSON" "${pairs[@]}"
}

check_verdicts() {
	fails 'expect_eq 1 2 | cat; : "$(expect_eq 1 1)"' 'expected: 2'
	fails 'false; expect_eq 1 1' 'stopped at'
	fails '! no_such_helper' "no command called 'no_such_helper'"
	fails ': >"$CHECKS"' 'nothing was asserted'
	judge 77 'skip "for a reason"'
	judge 1 'sh -c "exit 77"'
}

# A shell under the product's name can end in any way that it is told to.
check_product() {
	local place

	mkdir bin
	cp "$BASH" bin/blklat
	export FAKE=$PWD/bin/blklat
	ulimit -c 0
	for place in ': "$(@)"' '@ | cat' '@ & wait' '@ || true' '! @; :' 'cat <(@)' \
		'if @; then :; fi' 'sh -c "$(printf "%q " @); true"'; do
		passes "${place/@/blklat --version}"
		fails "${place/@/blklat --typo}" "'blklat --typo' ended with 2"
		fails "${place/@/\$FAKE -c \'kill -SEGV \$\$\'}" SIGSEGV
	done
	passes 'expect_exit 2 blklat --typo; MAY_EXIT="1 2" blklat --typo | cat'
	fails 'MAY_EXIT=1 blklat --typo | cat' 'ended with 2'
	fails 'expect_exit 2 blklat --typo; blklat --typo | cat' 'ended with 2'
	fails 'MAY_EXIT=1 $FAKE -c "kill -ABRT \$\$" | cat' SIGABRT
	fails '$FAKE -c "kill -KILL \$\$" | cat' 'was killed'
	fails '(ulimit -s 256; $FAKE -c "f() { f; }; f") | cat' 'ran out of stack'

	# The real one, once it has opened its input.
	local reading='rm -f in; mkfifo in; blklat report in & exec 3>in'
	fails "$reading; kill -SEGV \$!" "'blklat report in' ended with 139"
	passes "$reading; kill \$!"
	passes "MAY_EXIT=137; export MAY_EXIT; $reading; kill -KILL \$!"
}

run() {
	mkdir inner
	check_values
	check_patterns
	check_json
	check_filters_against_jq
	check_verdicts
	check_product
}
