# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="under systemd, an upgrade from the first release loses nothing"
# The host compiles and DKMS copies: install-packages has it run kbuild.
# shellcheck source=tests/guest/install.bash
. "$SRC/tests/guest/install.bash"
SLOW=1 KERNELS=(6.12) DEVICES=(nvme) BLKLAT=absent
PACKAGES=("${INSTALL_PACKAGES[@]}")
CPUS=1 MEMORY=2048 TIME_LIMIT=3600

OLD=1.0.0 OLD_COMMIT=9a894b4

prepare() {
	mkdir old
	git -C "$SRC" archive $OLD_COMMIT | tar -x -C old ||
		{ echo "skipped: this tree lacks the history of $OLD" && exit 77; }
	fetch_dkms
	CFLAGS=-O0 make -s -C old deb
	CFLAGS=-O0 make -s -C "$SRC" deb O="$PWD"
	make -s -j"$(nproc)" -C old module KDIR="$KERNEL_DIR/headers" \
		CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_DEBUG_INFO=
}

# provide VERSION MODULE PACKAGE: what its builds are to come up with
provide() {
	cp "$2" "/tmp/$1.ko"
	echo "MAKE[0]='cp /tmp/$1.ko blklat.ko'" >"/etc/dkms/blklat-$1.conf"
	dpkg-deb --extract "$3" "/tmp/$1"
}

set_up() {
	local release

	release=$(uname -r)
	read -r _ NEW < <(blklat --version)
	cp -a "/lib/modules/$release" /tmp/modules
	rm -rf /lib/modules/* /var/lib/{dkms/*,man-db/auto-update} \
		/usr/sbin/policy-rc.d /etc/dpkg/dpkg.cfg.d/*
	add_kernel "$release" /tmp/modules
	dpkg -i "$SHARE"/dkms_*.deb
	provide $OLD "$SHARE/old/build/blklat.ko" "$SHARE"/old/build/deb/blklat_*.deb
	provide "$NEW" "$BUILD/installed/lib/modules/$release/extra/blklat.ko" \
		"$SHARE"/deb/blklat_*.deb
	mkdir -p /tmp/idle "${METRICS%/*}"
	ln -s /bin/true /tmp/idle/make
	PATH=/tmp/idle:/usr/local/bin:/usr/sbin:/usr/bin
	set +h
	# Those that can be enabled.
	mapfile -t units < <(cd "$SRC/packaging" && grep -lx '\[Install]' blklat-*)
	boot_systemd
}

# make_target TARGET VERSION
make_target() {
	local tree=$SRC

	[[ $2 != "$OLD" ]] || tree=$SHARE/old
	O=/tmp/$2/usr/bin booted "$tree/scripts/$1"
}

expect_versions() {
	expect_eq "$(blklat --version 2>/dev/null)" "blklat $1"$'\n'"module $2"
}

# Only the timer ran before.
expect_timer_alone() {
	local unit

	for unit in "${units[@]}"; do
		[[ $unit == blklat-metrics.timer ]] ||
			expect_exit 3 booted systemctl is-active "$unit"
	done
	expect_exit 0 booted systemctl is-active blklat-metrics.timer
}

expect_fresh_metrics() {
	rm -f "$METRICS"
	wait_until -t 300 grep -qs "version=\"$NEW\"" "$METRICS"
}

# With a dump that its reader leaves unfinished, so it must be a long one.
pin_module() {
	local size

	for size in 4k 16k 64k 512k; do
		dd if=/dev/nvme0n1 of=/dev/nvme0n1 bs=$size count=200 status=none \
			iflag=direct oflag=direct
	done
	"$BUILD/bin/stall-dump" >/dev/null &
	reader=$!
	wait_until grep -q ') T ' "/proc/$reader/stat"
	[[ $(</sys/module/blklat/refcnt) != 0 ]] || fail "the module is not pinned"
}

# expect_old_module_stays STATUS COMMAND...
expect_old_module_stays() {
	pin_module
	expect_exit "$@"
	echo "$ERR"
	expect_match "${ERR//$'\n'/ }" 'blklat: [^:]*unload[^:]* so it stays.*"sudo rmmod blklat"'
	expect_exit 2 blklat
	expect_match "${ERR//$'\n'/ }" "too old for blklat $NEW to read.*sudo rmmod blklat"
	kill -CONT "$reader"
	wait "$reader"
	unload_blklat
	expect_histogram_and_link
	expect_versions "$NEW" "$NEW"
}

runs_installed_program() {
	local pid

	pid=$(booted systemctl show --property=MainPID --value "$1")
	[[ $(booted readlink "/proc/$pid/exe") == "$(command -v blklat)" ]]
}

reads_in_history() {
	MAY_EXIT='1 2' blklat report --json --since 1h 2>/dev/null |
		jq -s '[.[].captures[].disks[].ops.read.count] | add // 0'
}

history_grows_past() {
	dd if=/dev/nvme0n1 of=/dev/null bs=4k count=10 iflag=direct status=none
	(($(reads_in_history) > $1))
}

# expect_units_outlive COMMAND...: started, but not enabled
expect_units_outlive() {
	local unit kept

	booted systemctl start "${units[@]}"
	wait_until -t 300 history_grows_past "$(reads_in_history)"
	kept=$(reads_in_history)
	blklat set nvme0n1 --slow 77ms
	expect_exit 0 "$@"
	expect_no_match "$(blklat set nvme0n1)" 77 "the reloaded module's settings"
	expect_fresh_metrics
	for unit in "${units[@]}"; do
		[[ $unit != *.service ]] || wait_until runs_installed_program "$unit"
		expect_exit 0 booted systemctl is-active "$unit"
	done
	expect_between "$(reads_in_history)" "$kept" 999999 "the reads that are kept"
	wait_until -t 300 history_grows_past "$(reads_in_history)"
}

expect_all_gone() {
	expect_exit 1 test -d /sys/module/blklat
	expect_eq "$(booted systemctl list-units -q --state=active 'blklat-*')" '' \
		"the units that run"
}

packages() {
	booted dpkg -i "$SHARE"/old/build/deb/*.deb
	booted systemctl enable --now blklat-metrics.timer
	expect_versions $OLD $OLD
	expect_old_module_stays 0 booted dpkg -i "$SHARE"/deb/*.deb
	expect_timer_alone
	expect_units_outlive booted dpkg -i "$SHARE"/deb/*.deb
	booted dpkg --purge blklat blklat-dkms
	expect_all_gone
}

from_source() {
	make_target install $OLD
	booted systemctl enable --now blklat-metrics.timer

	mv "/tmp/$NEW.ko" /tmp/away
	expect_exit 2 make_target install "$NEW"
	expect_match "$ERR" 'does not build, so nothing was changed'
	expect_match "$(dkms status)" "^blklat/$OLD, [^/]*: installed\$"
	unload_blklat
	expect_histogram_and_link
	expect_versions $OLD $OLD
	mv /tmp/away "/tmp/$NEW.ko"

	expect_old_module_stays 2 make_target install "$NEW"
	expect_match "$(dkms status)" "^blklat/$NEW, [^/]*: installed\$"
	expect_timer_alone
	expect_units_outlive make_target install "$NEW"
	make_target uninstall "$NEW"
	expect_all_gone
}

run() {
	set_up
	packages
	from_source
}
