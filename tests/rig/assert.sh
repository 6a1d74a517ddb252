# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Assertions. One that fails is reported and the scenario goes on. Each leaves a
# line in $CHECKS, a file, so that those in pipelines and subshells count.

: "${CHECKS:=/tmp/.checks}"
# Read now, since a scenario may hide the checkout.
STRICT_KEYS=$(<"$SRC/tests/rig/strict-keys.awk")
# A pipe that stays empty. Opened now, since <(:) replaces a scenario's $!.
exec {PAUSE_FD}<> <(:)

passed() {
	echo ok >>"$CHECKS"
	echo "ok: ${1//$'\n'/\\n}" >&2
}

# Set LINE to that of the scenario, which may have called through a library.
find_line() {
	local depth=1

	while [[ ${BASH_SOURCE[depth]-} == */tests/@(rig|guest/lib)/* ]]; do
		depth=$((depth + 1))
	done
	LINE=${DEFERRED_AT-${BASH_LINENO[depth - 1]}}
}

failed() {
	local LINE

	find_line
	echo failed >>"$CHECKS"
	echo "FAILED at line $LINE: $1" >&2
	(($# == 1)) || printf '    %s\n' "${@:2}" >&2
}

# on_host COMMAND...: from a guest's scenario, run it on the host, in $SHARE,
# once the guest has ended. It may be a function of the scenario, and must assert.
on_host() {
	local LINE

	[[ ${DEFERRED-} ]] || { "$@"; return; }
	find_line
	echo deferred >>"$CHECKS"
	printf '%s\0' "$LINE" $# "$@" >>"$DEFERRED"
}

# fail MESSAGE: end the scenario
fail() {
	failed "$@"
	exit 1
}

# skip REASON: end the scenario, which cannot run here
skip() {
	echo skipped >>"$CHECKS"
	echo "skipped: $1" >&2
	exit 77
}

# takes LEAST MOST ARGUMENT...: an unquoted value can shift them out of place
takes() {
	(($1 <= $# - 2 && $# - 2 <= $2)) ||
		fail "${FUNCNAME[1]} takes $1 or $2 arguments, not $(($# - 2))"
}

# expect_eq ACTUAL EXPECTED [WHAT]
expect_eq() {
	takes 2 3 "$@"
	if [[ $1 == "$2" ]]; then
		passed "${3:-value} is $2"
	else
		failed "${3:-value}" "expected: $2" "got:      $1"
	fi
}

# expect_between ACTUAL LOW HIGH [WHAT]: integers or decimals, ends included
expect_between() {
	local number='^-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?$'

	takes 3 4 "$@"
	if [[ $1 =~ $number && $2 =~ $number && $3 =~ $number ]] &&
		awk "BEGIN { exit !($2 <= $1 && $1 <= $3) }"; then
		passed "${4:-value} is $1, within $2 to $3"
	else
		failed "${4:-value}" "expected: $2 to $3" "got:      $1"
	fi
}

# is_pattern ERE: fail unless it means what it seems to, and can tell texts apart
is_pattern() {
	local status=0 foreign='(^|[^\])(\\\\)*\\[dDenrtx]'

	# shellcheck disable=SC2319 # 2 is for a pattern that does not compile
	[[ '' =~ $1 ]] || status=$?
	if ((status == 2)); then
		failed "not a valid pattern: $1"
	elif ((status == 0)) && [[ $'\1' =~ $1 ]]; then
		failed "any text matches the pattern '$1'"
	elif [[ $1 == *\\* && $1 =~ $foreign ]]; then
		failed "an ERE has no \\d, \\n or the like: $1" "Use [0-9], or \$'\\n'."
	else
		return 0
	fi
	return 1
}

# expect_match TEXT ERE [WHAT]: ^ and $ are the ends of the whole text
expect_match() {
	takes 2 3 "$@"
	is_pattern "$2" || return 0
	if [[ $1 =~ $2 ]]; then
		passed "${3:-text} matches $2"
	else
		failed "${3:-text}" "expected a match for: $2" "got: $1"
	fi
}

# expect_no_match TEXT ERE [WHAT]: there must be some text
expect_no_match() {
	takes 2 3 "$@"
	is_pattern "$2" || return 0
	if [[ $1 != *[![:space:]]* ]]; then
		failed "${3:-text} is empty, so nothing could match: $2"
	elif [[ $1 =~ $2 ]]; then
		failed "${3:-text}" "expected no match for: $2" "got: $1"
	else
		passed "${3:-text} does not match $2"
	fi
}

# expect_exit STATUS COMMAND...: leaves what it wrote in $OUT and $ERR
expect_exit() {
	local status=0 log=$CHECKS.$BASHPID

	[[ $# -gt 1 && $1 == +([0-9]) ]] || fail "expect_exit wants a status and a command"
	MAY_EXIT="$1 ${MAY_EXIT-}" "${@:2}" >"$log.out" 2>"$log.err" || status=$?
	OUT=$(<"$log.out") ERR=$(<"$log.err")
	if ((status == $1)); then
		passed "'${*:2}' exits $1"
	else
		failed "'${*:2}' exits $status, not $1" "$OUT" "$ERR"
	fi
}

# expect_json JSON FILTER EXPECTED [FILTER EXPECTED]...
# EXPECTED is what "jq -cr FILTER" prints, its lines joined by spaces. Each key
# and index that a filter looks up must be there, unless a "?" follows it. jq
# takes a guest a good part of a second to start, so it runs on the host.
expect_json() {
	on_host compare_json "$@"
}

# expect_within PART JSON FILTER EXPECTED...: as expect_json, of what the filter
# PART makes of the JSON. "[., inputs]" joins several documents.
expect_within() {
	on_host compare_part "$@"
}

compare_part() {
	compare_json "$(jq "$1" <<<"$2")" "${@:3}"
}

compare_json() {
	local json=$1 log=$CHECKS.$BASHPID filters=() program results index

	shift
	if (($# == 0 || $# % 2)); then
		fail "expect_json wants pairs of a filter and a value"
	fi
	for ((index = 1; index < $#; index += 2)); do
		filters+=("${!index}")
	done
	program=$(awk "$STRICT_KEYS" "${filters[@]}")
	jq -r "$program" <<<"$json" >"$log.results" 2>"$log.jq" ||
		echo "jq exits $?" >>"$log.jq"
	mapfile -t results <"$log.results"
	if [[ -s $log.jq || ${#results[@]} != "${#filters[@]}" ]]; then
		failed "a missing key, a bad filter, or not one JSON document" \
			"$(sed 's/^\["DEBUG:",\(.*\)]$/there is no \1/' "$log.jq" | sort -u)" \
			"${filters[@]}" "${json:0:2000}"
		return
	fi
	for index in "${!results[@]}"; do
		# jq 1.7 prints 2.0 as it was written, until it has computed with it.
		[[ ${results[index]} == "$2" ]] || results[index]=$(
			jq '(.. | numbers) += 0' <<<"$json" | jq -r "$program" |
				sed -n "$((index + 1))p")
		expect_eq "${results[index]}" "$2" "$1"
		shift 2
	done
}

# pause SECS: as sleep, without the cost of starting a program
pause() {
	read -rt "$1" -u "$PAUSE_FD" || true
}

# wait_until [-t SECS] COMMAND...: poll, for 60 s by default, or end the scenario
# Under icount idle time flies, so it also insists on a number of tries.
wait_until() {
	local limit=60 start=$SECONDS tries=0

	[[ ${1-} == -t ]] && limit=$2 && shift 2
	[[ $# -gt 0 && $limit == +([0-9]) ]] ||
		fail "wait_until wants a command, and whole seconds after -t"
	until "$@"; do
		if ((SECONDS - start > limit && ++tries > 20)); then
			fail "waited $limit s in vain for: $*"
		fi
		pause 0.05
	done
}
