# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the history outlives its directory, and no other user can keep it from starting"
SHARES_BOOT=1
KERNELS=(6.12)
ICOUNT=1

has_interval() {
	grep -qrs window_ns "$1"
}

run() {
	local recorder status=0

	make_null_disk >/dev/null
	install -dm 755 kept/history
	as_user flock kept/history sleep 1d &
	wait_until grep -q FLOCK /proc/locks
	MAY_EXIT=2 blklat record --history -o kept/history -i 0.5 2>log &
	recorder=$!
	wait_until has_interval kept/history
	expect_exit 66 as_user flock -n kept/history/.lock true

	for loss in 'rm -r kept/history' 'rm -r kept' 'mv kept/history moved'; do
		wait_until eval "$loss"
		wait_until has_interval kept/history
		expect_exit 0 blklat report kept/history
		expect_exit 2 blklat record --history -o kept/history
		expect_match "$ERR" 'another recorder'
	done
	expect_eq "$(<log)" ''

	# As in the service's sandbox. It ends, so that systemd starts it afresh.
	mount -t tmpfs -o ro none kept
	wait $recorder || status=$?
	expect_eq $status 2
	expect_match "$(<log)" 'cannot keep a history.*Read-only'
}
