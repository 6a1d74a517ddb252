# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="name a cgroup's io.max and a small max_sectors_kb, and keep names out of captures"
SHARES_BOOT=1
ICOUNT=1
SLOW=1
KERNELS=(6.12 6.1 7.x)
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

run() {
	disk=$(timed_disk 4)
	reads="dd if=/dev/$disk of=/dev/null iflag=direct status=none"

	make_cgroup secret.service "$disk" rbps=2000000
	limited="$(inside secret.service) $reads bs=64k count=130"
	stage io-max "$disk" "$limited"
	stage far-below-io-max "$disk" \
		"$(inside secret.service) $reads bs=4k count=900"

	start_staging io-max-no-names "$disk"
	sh -c "$limited"
	end_staging

	echo 16 >"/sys/block/$disk/queue/max_sectors_kb"
	stage max-sectors "$disk" "$reads bs=96k count=300"
	stage below-max-sectors "$disk" "$reads bs=16k count=300"
}
