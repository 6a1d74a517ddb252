# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Fail a scenario in which blklat crashed, or ended with a status that was not
# declared, even where the shell drops that status. See watcher.c.

# start_watcher LIBRARY DIR: for all that this shell starts, as whichever user
start_watcher() {
	if ! install -d -m 777 "$2/ends" || ! install -m 755 "$1" "$2/watcher.so"; then
		fail "cannot set up $1 in $2"
	fi
	export WATCHED=$2/ends LD_PRELOAD=$2/watcher.so
	# A sanitizer's own status is 1, which is also that of a faulty disk.
	export ASAN_OPTIONS=abort_on_error=1:verify_asan_link_order=0
	export UBSAN_OPTIONS=abort_on_error=1:halt_on_error=1
}

# One that has just been told to stop gets a moment in which to crash.
await_watched() {
	local link tries=0

	for link in "$WATCHED"/*; do
		while [[ -e /proc/${link##*/}/exe ]] && ((++tries < 40)); do
			pause 0.05
		done
	done
}

judge_watched() {
	local link name how

	await_watched
	for link in "$WATCHED"/*; do
		name=${link##*/}
		[[ ! -e /proc/$name/exe && -L $link ]] || continue
		case $name in
		*.129 | *.1[3-5]?) how="ended with ${name#*.} (SIG$(kill -l "${name#*.}"))" ;;
		*.*) how="ended with ${name#*.}" ;;
		*) how='was killed, or ran out of stack' ;;
		esac
		echo failed >>"$CHECKS"
		echo "FAILED: '$(readlink "$link")' $how" >&2
		echo "    If it should, use expect_exit, or set MAY_EXIT for it." >&2
	done
}
