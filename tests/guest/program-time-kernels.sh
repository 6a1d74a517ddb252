# SPDX-License-Identifier: GPL-2.0-only
# shellcheck source=tests/guest/program-time.sh
. "$SRC/tests/guest/program-time.sh"
DESCRIPTION="the same where system calls and the kernel's functions differ"
KERNELS=(6.1 7.x arm64)
SLOW=1
