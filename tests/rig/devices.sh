# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Turn TYPE[:NAME][,OPTION...] into QEMU arguments, the drivers to load and the
# disk to wait for. docs/testing.md lists the types and options.

chassis=0
has_xhci=

add_xhci() {
	[[ $has_xhci ]] || qemu+=(-device "qemu-xhci,id=xhci")
	has_xhci=1
	modules+=(xhci_pci sd_mod)
}

# add_root_port NAME OPTIONS
add_root_port() {
	qemu+=(-device "pcie-root-port,id=$1-port,chassis=$((++chassis))$2")
}

# add_switch NAME: below NAME-port, with NAME-down as its one downstream port
add_switch() {
	qemu+=(-device "x3130-upstream,id=$1-up,bus=$1-port"
		-device "xio3130-downstream,id=$1-down,bus=$1-up,chassis=$((++chassis))")
}

add_device() {
	local options option type name size=256M protocol='' bus=port
	local device='' drive='' port=''

	IFS=, read -ra options <<<"$1"
	type=${options[0]%%:*} name=${options[0]#*:}
	for option in "${options[@]:1}"; do
		case $option in
		size=*) size=${option#*=} ;;
		blkdebug) protocol=blkdebug:: ;;
		switch) bus=down ;;
		drive.*) drive+=,${option#*.} ;;
		port.*) port+=,${option#*.} ;;
		*) device+=,$option ;;
		esac
	done
	[[ -e $SHARE/$name.img ]] || truncate -s "$size" "$SHARE/$name.img"
	drive="file=$protocol$SHARE/$name.img,cache=unsafe,discard=unmap$drive"
	qemu+=(-drive "if=none,id=$name-drive,format=raw,$drive")
	disks+=("$name")

	case $type in
	nvme)
		add_root_port "$name" "$port"
		[[ $bus == port ]] || add_switch "$name"
		device="nvme,bus=$name-$bus,serial=$name$device"
		modules+=(nvme)
		;;
	sd | emmc)
		qemu+=(-device sdhci-pci)
		device="${type/sd/sd-card}$device"
		modules+=(sdhci_pci mmc_block)
		disks[-1]=sd
		;;
	uas)
		add_xhci
		modules+=(uas)
		qemu+=(-device "usb-uas,id=$name,bus=xhci.0,serial=$name$device"
			-device "scsi-hd,bus=$name.0,scsi-id=0,lun=0,drive=$name-drive")
		return
		;;
	usb-storage)
		add_xhci
		device="usb-storage,bus=xhci.0,serial=$name$device"
		modules+=(usb_storage)
		;;
	virtio)
		device="virtio-blk-pci,serial=$name$device"
		modules+=(virtio_blk)
		;;
	*)
		die "no device type is called '$type'" \
			"Choose from: nvme sd emmc uas usb-storage virtio"
		;;
	esac
	qemu+=(-device "$device,id=$name,drive=$name-drive")
}
