# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # the scenario sets disk
# Stage loads that change during a run, to be judged by limits.sh.

# shellcheck source=tests/guest/lib/limits.sh
. "$SRC/tests/guest/lib/limits.sh"

CAUSES+='|crowded|step-down|slow-region'

# reads SECONDS DD_ARGUMENT...: a shell command that reads $disk for so long
reads() {
	echo "timeout $1 dd if=/dev/$disk of=/dev/null iflag=direct status=none ${*:2}"
}

writes() {
	echo "timeout $1 dd if=/dev/zero of=/dev/$disk oflag=direct status=none ${*:2}"
}

# set_delay MS: a shell command; scsi_debug takes it only between requests
set_delay() {
	echo "echo ${1}000000 >/sys/bus/pseudo/drivers/scsi_debug/ndelay"
}
