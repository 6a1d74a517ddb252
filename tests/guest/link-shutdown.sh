# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="read no PCIe register once a reboot has begun"
DEVICES=(nvme)
KERNELS=(6.12 debug)

# QEMU is the witness.
prepare() {
	QEMU_ARGS=(-trace "pci_cfg_read,file=$SHARE/reads")
}

reads() {
	wc -l <"$SHARE/reads"
}

# The monitor looks twice a second, and a reader can have one look a second.
reads_while_asked() {
	local before

	before=$(reads)
	pause 1.1
	blklat link >answer
	echo $(($(reads) - before))
}

run() {
	expect_between "$(reads_while_asked)" 10 1000 "reads before the reboot"
	modprobe hold_shutdown
	busybox reboot -nf &
	wait_until grep -q Y /sys/module/hold_shutdown/parameters/holding
	expect_eq "$(reads_while_asked)" 0 "reads during the reboot"
	expect_match "$(<answer)" unknown
}
