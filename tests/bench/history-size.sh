# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="how many hours the history's 32 MiB hold"
KERNELS=(6.12)
# shellcheck source=tests/bench/measure.bash
. "$SRC/tests/bench/measure.bash"
# In real time QEMU's drives spread their requests widely, which takes most room.
ICOUNT='' BLKLAT=loaded DEVICES=(nvme:one nvme:two)

# hours_held WHAT: from three intervals, and a header for each 128 KiB
hours_held() {
	blklat record --history -o "$1" -c 3
	hours=$(cat "$1"/* | awk '/^{"blklat_capture"/ { header = length; next }
		{ bytes += length + 1 }
		END { printf "%d", 2^25 * 2^17 / (2^17 + header + 2048) / (bytes / 3) / 360 }')
	figure "$hours" "hours of two $1 disks"
}

# under_load WHAT SIZES
under_load() {
	local before load

	before=$(disk_stat nvme1n1 reads)
	fio --direct=1 --ioengine=libaio --iodepth=4 --rw=randrw --bssplit="$2" \
		--time_based --runtime=600 --name=one --filename=/dev/nvme0n1 \
		--name=two --filename=/dev/nvme1n1 >/dev/null &
	load=$!
	wait_until -t 300 has_read nvme1n1 $((before + 1000))
	hours_held "$1"
	kill $load
	wait $load || true
}

run() {
	hours_held idle
	expect_between "$hours" 168 99999 "idle hours"
	under_load busy 4k/100
	expect_between "$hours" 8 99999 "busy hours"
	under_load mixed 4k/80:128k/20
}
