# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="systemd loads the module at boot, and its timer writes the metrics"
# shellcheck source=tests/guest/install.bash
. "$SRC/tests/guest/install.bash"
SLOW=1 KERNELS=(6.12) DEVICES=(nvme) BLKLAT=installed PACKAGES=(scdoc systemd)
TIME_LIMIT=900

prepare() {
	make -s -C "$SRC" install DESTDIR="$PWD/stage" DKMS=yes
}

counts_reads() {
	grep -qsE "^blklat_.*_count\{.*nvme0n1.*read.*\} $1\$" "$METRICS"
}

has_logged() {
	[[ $(booted journalctl -u blklat-metrics) == *"$1"* ]]
}

run() {
	cp -r "$SHARE/stage/usr/local" /usr
	rm -rf "${METRICS%/*}"
	install -d -o nobody "${METRICS%/*}"
	boot_systemd
	expect_exit 0 test -d /sys/module/blklat
	expect_exit 1 booted systemctl is-enabled blklat-metrics.timer

	booted systemctl enable --now blklat-metrics.timer
	wait_until -t 300 test -s "$METRICS"
	expect_exit 0 as_user cat "$METRICS"
	dd if=/dev/nvme0n1 of=/dev/null bs=4k count=123 iflag=direct status=none
	wait_until -t 300 counts_reads 123
	expect_eq "$(booted journalctl -qu blklat-metrics)" '' "the journal"

	rm -r "${METRICS%/*}"
	expect_exit 1 booted systemctl start blklat-metrics.service
	wait_until has_logged "blklat: cannot"
}
