# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="tell an NVMe drive's critical warnings and an eMMC's wear"
DEVICES=(nvme)
MODULES=(mmc_block)
SLOW=1
KERNELS=(6.12)
# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

admin_commands() {
	grep -c nvme_setup_cmd /sys/kernel/tracing/trace || true
}

critical_warning() {
	local disk

	disk=$(disk_by_serial nvme)
	stage new-drive "$disk" true

	start_staging warning-in-a-run "$disk"
	qemu_monitor qom-set /machine/peripheral/nvme smart_critical_warning 5
	end_staging

	expect_json "$(nvme smart-log -o json "/dev/$disk")" .critical_warning 5
	stage critical-warning "$disk" true
	expect_exit 1 blklat check "$disk"
	expect_no_match "$(as_user blklat check "$disk")" drive-health

	mount -t tracefs none /sys/kernel/tracing 2>/dev/null || true
	echo 1 >/sys/kernel/tracing/events/nvme/nvme_setup_cmd/enable
	{ blklat && blklat metrics && blklat record --no-sensors -o - -c 1; } >/dev/null
	expect_eq "$(admin_commands)" 0 "commands from the overview, metrics and --no-sensors"
	expect_exit 1 blklat check "$disk"
	expect_between "$(admin_commands)" 1 9 "commands from check"
}

run() {
	critical_warning
	modprobe fake_emmc wear=2,3,11
	disk=$(disk_by_serial sd)
	expect_eq "$(<"/sys/block/$disk/device/life_time")" '0x03 0x0b'
	stage worn-emmc "$disk" true
}
