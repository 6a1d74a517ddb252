# SPDX-License-Identifier: GPL-2.0-only
DESCRIPTION="count requests that fail over before the driver has sent them"
# Only over a fabric does NVMe refuse a request for a path that is down.
KERNELS=(6.12 6.1 7.x)
ICOUNT=1
# Not nvme-loop: 6.12's oopses if it is reset under load, also without blklat.
MODULES=(nvme-tcp nvmet-tcp)
# shellcheck source=tests/guest/lib/window.sh
. "$SRC/tests/guest/lib/window.sh"

SUBSYSTEM=/sys/kernel/config/nvmet/subsystems/looped
PORT=/sys/kernel/config/nvmet/ports/1

# connect_to DISK: as a namespace of this same kernel, with a few tags
connect_to() {
	local address=transport=tcp,traddr=127.0.0.1,trsvcid=4420,nqn=looped

	busybox ip link set lo up
	mkdir -p $SUBSYSTEM/namespaces/1 $PORT
	echo 1 >$SUBSYSTEM/attr_allow_any_host
	echo -n "/dev/$1" >$SUBSYSTEM/namespaces/1/device_path
	echo 1 >$SUBSYSTEM/namespaces/1/enable
	echo tcp >$PORT/addr_trtype
	echo ipv4 >$PORT/addr_adrfam
	echo 127.0.0.1 >$PORT/addr_traddr
	echo 4420 >$PORT/addr_trsvcid
	ln -s $SUBSYSTEM $PORT/subsystems/
	echo $address,queue_size=16,nr_io_queues=1,reconnect_delay=1 >/dev/nvme-fabrics
	wait_until can_open nvme0n1
	# It cannot be opened until its partition scan is over.
	direct read nvme0n1 4k 1
}

is_full() {
	in_flight "$backing" 14 || in_flight "$backing" 15
}

run() {
	local path=nvme0c0n1 backing fio

	backing=$(make_null_disk irqmode=2 completion_nsec=2000000000)
	connect_to "$backing"
	# Of these 28 reads, 14 or 15 get a tag, and the others wait in the scheduler.
	echo mq-deadline >/sys/block/$path/queue/scheduler
	echo 2 >/sys/block/$path/queue/nomerges
	window $path
	run_fio --name=queued --filename=/dev/nvme0n1 --ioengine=libaio \
		--iodepth=28 --iodepth_batch_submit=28 --rw=randread --io_size=112k &
	fio=$!
	wait_until is_full
	rm $PORT/subsystems/looped
	ln -s $SUBSYSTEM $PORT/subsystems/
	wait $fio

	window $path
	expect_grew $path read.count="$(grew $path.reads)" \
		read.bytes=$(($(grew $path.read_sectors) * 512)) \
		read.failovers=28 read.errors=0
	expect_between "$(grew $path.read.untimed)" 13 14 "reads that were refused"
}
