# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # the scenario sets disk
# Stage loads that change during a run.

# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

# for_seconds SECONDS COMMAND: a shell command; it fails if COMMAND does before then
for_seconds() {
	echo "{ timeout $1 $2 || [ \$? = 124 ]; }"
}

# reads SECONDS DD_ARGUMENT...: a shell command that reads $disk for so long
reads() {
	for_seconds "$1" "dd if=/dev/$disk of=/dev/null iflag=direct status=none ${*:2}"
}

writes() {
	for_seconds "$1" "dd if=/dev/zero of=/dev/$disk oflag=direct status=none ${*:2}"
}

# set_delay MS: a shell command; scsi_debug takes it only between requests
set_delay() {
	echo "echo ${1}000000 >/sys/bus/pseudo/drivers/scsi_debug/ndelay"
}

# pass MIB: a shell command that reads 24 MiB, the two from MIB on slowly
pass() {
	echo "$(set_delay 5); $(reads 9 bs=256k count=$((4 * $1)))
		$(set_delay 80); $(reads 9 bs=256k skip=$((4 * $1)) count=8)
		$(set_delay 5); $(reads 9 bs=256k skip=$((4 * $1 + 8)) count=$((88 - 4 * $1)))"
}
