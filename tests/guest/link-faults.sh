# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="check names a drop under load and a storm of errors; old errors are no fault"
SHARES_BOOT=last
DEVICES=(nvme)

BAD_TLP=0x40
COMPLETION_TIMEOUT=0x4000

# counter SEVERITY: the kernel's own total for the root port
counter() {
	local lines

	mapfile -t lines <"/sys/bus/pci/devices/$port/aer_dev_$1"
	echo "${lines[-1]##* }"
}

counter_above() {
	(($(counter "$1") > $2))
}

# during_check COMMAND...: run it under load, within the window of a check
during_check() {
	mkfifo started finished
	{
		read -r <started
		wait_until has_read "$disk" "$(disk_stat "$disk" reads)"
		"$@"
		echo >finished
	} &
	expect_exit 1 blklat check --json "$disk" -- sh -c "
		dd if=/dev/$disk of=/dev/null bs=4k iflag=direct status=none &
		echo >started; read line <finished; kill \$! 2>/dev/null || true"
	wait $!
	rm started finished
}

# The module keeps its reading of the drive for a second.
drop_to_gen1() {
	retrain "$disk" 1 4
	pause 1.1
}

one_uncorrected() {
	inject_aer "$port" 0 $COMPLETION_TIMEOUT
	wait_until counter_above nonfatal 0
}

run() {
	# shellcheck source=tests/guest/lib/link.sh
	. "$SRC/tests/guest/lib/link.sh"
	link_findings='.disks[0].findings[] | select(.id | test("^link-(deg|uns)"))'
	disk=$(disk_by_serial nvme)
	set_link "$disk" 3 4
	port=${PCIE[0]}
	forget_links

	during_check drop_to_gen1
	expect_json "$OUT" "$link_findings | .id, .severity" 'link-degraded warning' \
		"$link_findings | .advice | test(\"link changed.*Gen3.*only Gen1\")" true \
		'.disks[0].link | [.speed_gts, .width]' "$(lspci_link "$port")"
	retrain "$disk" 3 4
	forget_links

	while [[ ! -e calm ]]; do
		inject_aer "$port" $BAD_TLP 0
		pause 0.05
	done &
	wait_until counter_above correctable 0
	expect_exit 1 blklat check --json "$disk"
	expect_json "$OUT" "$link_findings | .id, .severity" 'link-unstable error' \
		"$link_findings | .advice | test(\"rising.*BadTLP\")" true \
		'.disks[0].link | .verdict, .cause' 'unstable errors' \
		'.disks[0].link | [.speed_gts, .width]' "$(lspci_link "$port")"
	: >calm
	wait $!

	expect_verdict "$disk" 0 ok/drive - \
		'.errors | .corrected, .corrected_kinds.BadTLP, .new_corrected' \
		"$(counter correctable) $(counter correctable) 0"

	during_check one_uncorrected
	expect_json "$OUT" '.disks[0].link | .cause, .errors.new_uncorrected' 'errors 1'
}
