# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What scenarios do in a guest. Disks go by their names, without /dev.

# A long loop does all its turns on 6.12, and this many times fewer elsewhere. The
# debug kernel is ten times as slow, and needs no luck: it reports the first fault.
# shellcheck disable=SC2034 # the scenarios read it
case ${KERNEL-} in
6.12) FEWER=1 ;;
debug) FEWER=5 ;;
*) FEWER=2 ;;
esac

# load_blklat [PARAMETER=VALUE...]
load_blklat() {
	modprobe --first-time blklat "$@"
}

# An open dump pins the module for a moment, hence the retries.
unload_blklat() {
	wait_until try_unload_blklat
}

try_unload_blklat() {
	[[ ! -d /sys/module/blklat ]] || busybox rmmod blklat 2>/dev/null
}

# make_null_disk [ATTRIBUTE=VALUE...]: print the name of a new null_blk disk
# The attributes are those of configfs, and are set in the order given.
make_null_disk() {
	local config=/sys/kernel/config/nullb index=0 setting dir

	[[ -d /sys/module/null_blk ]] || modprobe null_blk nr_devices=0
	[[ -d $config ]] || mount -t configfs configfs "${config%/*}"
	while [[ -e $config/nullb$index || -e /sys/block/nullb$index ]]; do
		index=$((index + 1))
	done
	dir=$config/nullb$index
	mkdir "$dir"
	for setting in size=1024 "$@" power=1; do
		echo "${setting#*=}" >"$dir/${setting%%=*}" ||
			fail "null_blk refuses $setting"
	done
	echo "nullb$index"
}

remove_null_disk() {
	rmdir "/sys/kernel/config/nullb/$1"
}

# make_scsi_disk [PARAMETER=VALUE...]: load scsi_debug, and print its first disk
make_scsi_disk() {
	modprobe sd_mod
	modprobe --first-time scsi_debug dev_size_mb=64 "$@" ||
		fail "cannot load scsi_debug with: $*"
	wait_until first_disk \
		'/sys/bus/pseudo/drivers/scsi_debug/adapter*/host*/target*/*/block/*'
}

remove_scsi_disks() {
	wait_until rmmod scsi_debug
}

# can_open DISK: the kernel shows a new disk in /dev and /sys before it opens
can_open() {
	[[ -b /dev/$1 ]] && true 2>/dev/null <"/dev/$1"
}

# first_disk GLOB: print the first match's name, once it can be opened
first_disk() {
	local path

	for path in $1; do
		[[ -d /sys/block/${path##*/}/mq ]] || continue
		can_open "${path##*/}" || continue
		echo "${path##*/}"
		return
	done
	return 1
}

# disk_by_serial NAME: wait for the disk of that device, and print its name
# QEMU gives an SD card no serial of choice, so "sd" stands for the first.
disk_by_serial() {
	if [[ $1 == sd ]]; then
		wait_until first_disk '/sys/block/mmcblk[0-9]'
	else
		wait_until find_serial "$1"
	fi
}

find_serial() {
	local disk file serial

	for disk in /sys/block/*; do
		[[ -d $disk/queue ]] || continue
		# Where virtio, NVMe and USB keep it.
		for file in "$disk"/{,device/,device/../../../../}serial; do
			[[ -f $file ]] || continue
			read -r serial <"$file" || true
			[[ $serial == "$1" ]] && can_open "${disk##*/}" &&
				echo "${disk##*/}" && return
		done
	done
	return 1
}

# pci_address DISK: that of the nearest PCI device above it
pci_address() {
	realpath "/sys/block/$1" |
		grep -oE '[0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]' | tail -n 1
}

# disk_stat DISK FIELD: one of the kernel's own counters
disk_stat() {
	local fields=(reads read_merges read_sectors read_ms
		writes write_merges write_sectors write_ms in_flight busy_ms queue_ms
		discards discard_merges discard_sectors discard_ms flushes flush_ms)
	local values index

	read -ra values <"/sys/block/$1/stat"
	for index in "${!fields[@]}"; do
		[[ ${fields[index]} == "$2" ]] && echo "${values[index]}" && return
	done
	fail "stat has no field '$2'" "It has: ${fields[*]}"
}

# has_read DISK COUNT: more than so many
has_read() {
	local reads rest

	read -r reads rest <"/sys/block/$1/stat" && ((reads > $2))
}

# in_flight DISK COUNT
in_flight() {
	local reads writes

	read -r reads writes <"/sys/block/$1/inflight"
	((reads + writes == $2))
}

# tests_cli: the kernel on which a scenario checks what no kernel can change
tests_cli() {
	[[ $KERNEL == 6.12 ]]
}

# json_value KEY COMMAND...: the first number or word under that key in its
# output, without the cost of starting jq
json_value() {
	[[ $("${@:2}") =~ \"$1\":\"?([^\",}]+) ]] || fail "'${*:2}' gives no $1"
	echo "${BASH_REMATCH[1]}"
}

# as_user COMMAND...: run it as nobody, with no capability
as_user() {
	setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# The driver makes the port's node before it lets anyone open it.
monitor_port_opens() {
	local port

	port=$(compgen -G '/dev/vport*') && true 2>/dev/null <"$port"
}

# qemu_monitor COMMAND...: send a command to QEMU's monitor, and print the reply
# One at a time. Deleting a busy uas disk aborts QEMU 7.2, so pull it with
# "qom-set NAME attached false".
qemu_monitor() {
	local id=$RANDOM$RANDOM command="$*" port reply

	if ! compgen -G '/dev/vport*' >/dev/null; then
		modprobe virtio_console
		wait_until monitor_port_opens
	fi
	command=${command//\\/\\\\}
	exec {port}<>"$(compgen -G '/dev/vport*')"
	printf '%s\n' '{"execute": "qmp_capabilities"}' \
		"{\"execute\": \"human-monitor-command\", \"id\": \"$id\",
		  \"arguments\": {\"command-line\": \"${command//\"/\\\"}\"}}" >&"$port"
	while read -r -u "$port" reply && [[ $reply != *"\"$id\""* ]]; do
		continue
	done
	exec {port}>&-
	[[ $reply =~ \"return\":\ \"(.*)\",\ \"id\" ]] ||
		fail "QEMU refuses '$*'" "$reply"
	reply=${BASH_REMATCH[1]//\\r/}
	printf '%b' "${reply//\\\"/\"}"
}

# hold_next NAME read|write: QEMU keeps that device's next request until release
# The device needs the blkdebug option.
hold_next() {
	qemu_monitor "qemu-io $1-drive \"break ${2}_aio held\""
}

release() {
	qemu_monitor "qemu-io $1-drive \"resume held\""
}

# suspend_and_resume [LEVEL]: a suspend that turns back at that pm_test level
suspend_and_resume() {
	modprobe keep_awake
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo "${1:-devices}" >/sys/power/pm_test
	echo mem >/sys/power/state
}

# is_running PID: a zombie is not, and bash may leave one until it is waited for
is_running() {
	[[ -e /proc/$1/exe ]]
}

# Kill every process of the guest but the rig's own.
kill_strays() {
	local process pid

	for process in /proc/[0-9]*; do
		pid=${process#/proc/}
		[[ " 1 $$ $BASHPID $RIG_LOGGER ${RIG_PIDS-} " != *" $pid "* ]] || continue
		! is_running "$pid" || kill -9 "$pid" 2>/dev/null
	done
	return 0
}
