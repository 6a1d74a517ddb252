DESCRIPTION="find a request that is stuck in the drive, one slow among others, and a timeout"
SHARES_BOOT=1
DEVICES=("nvme,blkdebug")

# A busy host adds stalls of its own, so each test picks out its finding.
finding() {
	echo ".disks[0].findings[] | select(.id == \"$1\")"
}

a_stuck_request() {
	local reader

	expect_match "$(blklat set "$disk")" "slow past 50 ms"
	hold_next nvme read
	io-script "/dev/$disk" read=4096 &
	reader=$!
	wait_until in_flight "$disk" 1
	pause 1.1

	expect_json "$(blklat events --json "$disk")" \
		'.events[] | select(.kind == "stuck") | [.op, .sector, .device_ns > 5e7]' \
		'["read",4096,true]' \
		'.disks[0].trouble | [.stuck, .oldest_stuck_ns > 1e9]' '[1,true]'
	expect_match "$(blklat events)" "$disk has 1 request stuck now"
	expect_match "$(as_user blklat)" "FAIL +$disk: .*1 request has been stuck"
	expect_exit 0 blklat hist "$disk"
	expect_exit 0 blklat link "$disk"
	expect_exit 1 blklat check "$disk"
	expect_match "$OUT" '\[stuck\]'
	expect_eq "$(disk_stat "$disk" in_flight)" 1 "requests still in flight"

	release nvme
	wait $reader
	expect_no_match "$(blklat "$disk")" stuck
}

one_slow_among_others() {
	local reader others

	hold_next nvme read
	io-script "/dev/$disk" read=8192 &
	reader=$!
	wait_until in_flight "$disk" 1
	io-script "/dev/$disk" read=0,100000000 &
	others=$!
	wait_until has_read "$disk" $(($(disk_stat "$disk" reads) + 1500))
	pause 1
	release nvme
	wait $reader
	kill $others
	expect_json "$(blklat events --json "$disk")" \
		'.events[] | select(.kind == "slow" and .sector == 8192) | [.others_completed, .pattern]' \
		'[true,"alone"]'
}

# With its interrupts masked, the drive seems to answer nothing.
a_timeout() {
	local address

	address=$(pci_address "$disk")
	echo 1000 >"/sys/block/$disk/queue/io_timeout"
	setpci -s "$address" CAP_MSIX+2.w=4000:4000
	io-script "/dev/$disk" read=800
	expect_match "$(dmesg | grep nvme)" "timeout, completion polled"
	expect_exit 1 blklat check --json "$disk"
	expect_json "$OUT" "$(finding timeouts).severity" error \
		"$(finding io-errors)" '' \
		'.disks[0].unchecked[] | select(.subject == "temperature").why' \
		"the drive did not answer in 2 s"
	expect_json "$(blklat events --json "$disk")" \
		'.events[] | select(.kind == "timeout") | [.sector, .device_ns >= 9e8]' '[800,true]'
	setpci -s "$address" CAP_MSIX+2.w=0:4000
}

run() {
	disk=$(disk_by_serial nvme)
	a_stuck_request
	one_slow_among_others
	a_timeout
}
