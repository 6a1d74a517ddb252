# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="the history's service, hardened as it is, names who crowded a disk"
# shellcheck source=tests/guest/install.bash
. "$SRC/tests/guest/install.bash"
SLOW=1 ICOUNT=1 KERNELS=(6.12) DEVICES=(nvme) BLKLAT=installed PACKAGES=(scdoc systemd)
TIME_LIMIT=1800

prepare() {
	make -s -C "$SRC" install DESTDIR="$PWD/stage" DKMS=yes
}

# The writer is another user's, and queues ahead of the reader.
check_crowding() {
	local from until form

	booted systemd-run -qp DefaultDependencies=no -u reader \
		dd "if=/dev/$disk" of=/dev/null bs=512 iflag=direct
	pause 80
	from=$(date -d '-60 seconds' '+%F %T')
	cp /usr/bin/dd /usr/local/bin/backup
	chown nobody "/dev/$disk"
	booted systemd-run -qp DefaultDependencies=no -u nightly --uid nobody \
		backup if=/dev/zero "of=/dev/$disk" bs=4M oflag=direct
	pause 60
	booted systemctl stop nightly
	pause 40
	until=$(date -d '-10 seconds' '+%F %T')
	booted systemctl stop reader

	for form in --json --markdown --html=- ''; do
		expect_exit 0 booted blklat report --since "$from" --until "$until" $form
		expect_match "$(tr -s '\n ' ' ' <<<"$OUT" | grep -oE 'between [0-9:]{8} and .{200}')" \
			'backup \(pid [0-9]+, in nightly' "the cause in report $form"
	done
	expect_match "$OUT" '\[crowded]'
}

check_kill() {
	booted systemctl kill -s KILL blklat-history
	pause 5
	wait_until booted systemctl -q is-active blklat-history
	blklat set "$disk" --slow 1ms >/dev/null
	dd "if=/dev/$disk" of=/dev/null bs=4k count=3 iflag=direct status=none
	booted systemctl stop blklat-history
	expect_json "$(booted blklat report --json --since 1h --disk "$disk")" \
		'.captures[0].disks[0].gaps | length' 1 \
		'[.captures[0].events[] | select(.kind == "slow" and .bytes == 4096)] | length' 3
	expect_json "$(booted blklat report --json --since 1h --disk nvme0n1)" \
		'.captures[0].disks[0].link.type' pcie
}

check_documented_override() {
	mkdir /etc/systemd/system/blklat-history.service.d
	sed -n '/^\[Service]/,/^ExecStart=./p' "$SRC/docs/history.md" \
		>/etc/systemd/system/blklat-history.service.d/override.conf
	booted systemctl daemon-reload
	booted systemctl start blklat-history
	pause 15
	expect_exit 0 booted blklat report /var/lib/blklat --since 12h
}

run() {
	cp -r "$SHARE/stage/usr/local" /usr
	disk=$(make_null_disk irqmode=2 completion_nsec=10000000 hw_queue_depth=1 size=8192)
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	echo 128 >"/sys/block/$disk/queue/nr_requests"
	boot_systemd
	expect_exit 1 booted systemctl is-enabled blklat-history
	booted systemctl enable --now blklat-history
	expect_exit 0 booted systemd-analyze security --threshold=30 blklat-history
	echo "${OUT##*$'\n'}"

	check_crowding
	expect_eq "$(booted sh -c 'stat -c %U:%a /run/blklat/history /run/blklat/history/* | uniq | xargs')" \
		'root:700 root:600'
	expect_exit 2 booted blklat record --history
	expect_match "$ERR" 'another recorder'
	check_kill
	check_documented_override
	expect_no_match "$(booted journalctl -qu blklat-history)" 'blklat: ' "the journal"
}
