# SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note
name: blklat
protocol: genetlink-legacy
version: 1
uapi-header: blklat.h
kernel-policy: per-op

doc: |
  Latency histograms and link state of request-based disks.

  Counters only grow, and nothing resets them; owners alone are counted for
  each reader apart. What is not known, or has never happened, is left out of a
  reply. A name that ends in -ns is a duration. One that ends in -time, and an
  event's time, is in ns since 1970. Values are only ever added, so a reader
  must skip those that it does not know.

definitions:
  - name: long-ms
    type: const
    value: 1000
    doc: The device time from which a slow request is also long.
  - name: long-pcie-ms
    type: const
    value: 250
    doc: The same for a disk on PCIe.
  - name: asleep-ms
    type: const
    value: 5000
    doc: The shortest standby timer of a hard disk.
  - name: bulk-stuck-ms
    type: const
    value: 10000
    doc: While the driver has a discard or the like, nothing is stuck sooner.
  - name: link-max-hops
    type: const
    value: 8
  - name: link-max-changes
    type: const
    value: 3

  - name: op
    type: enum
    entries: [read, write, flush, discard, other]
  - name: time
    type: enum
    entries:
      - name: device
        doc: From the first hand-over to the driver until the final completion.
      - name: queue
        doc: From the request's creation until that hand-over. Needs iostats.
      - name: total
        doc: From its creation until the final completion. Needs iostats.
  - name: link-type
    type: enum
    entries: [none, pcie, mmc, usb]
  - name: event-kind
    type: enum
    entries:
      - name: slow
        doc: A request completed, and had passed the disk's threshold.
      - name: error
        doc: A request, or part of one, failed.
      - name: timeout
        doc: The block layer timed a request out.
      - name: stuck
        doc: A request still waits past the threshold, and not just its turn.
      - name: link
        doc: A link changed its speed or width, or stopped answering.
      - name: disk
        doc: A disk came or went.
      - name: reset
        doc: An NVMe controller was reset, or has been resetting for a while.
      - name: retry
        doc: A request ended well, after a try that failed.
  - name: io
    type: enum
    doc: What an owner did. All but the last are bios that it submitted.
    entries:
      - name: read
      - name: write
        doc: Direct, or of a file system's journal or metadata.
      - name: flush
        doc: One that carries no data.
      - name: discard
      - name: other
        doc: Zeroing, zone management and the like.
      - name: swap-in
      - name: swap-out
      - name: writeback
        doc: Of the page cache, whoever dirtied it.
      - name: dirtied
        doc: Folios of the page cache that were clean until then.
  - name: place
    type: enum
    doc: Where a stuck request waits.
    entries:
      - name: driver
        doc: In the driver or the device.
      - name: requeued
        doc: The driver gave it back, perhaps again and again.
      - name: queue
        doc: In the kernel's queue, from which the driver takes nothing.
      - name: blocked
        doc: The queue is quiesced.
      - name: frozen
        doc: A task waits to enter a frozen or suspended queue.
      - name: reset
        doc: Either of the last two, while an NVMe controller is reset.
  - name: pcie-kind
    type: enum
    entries: [none, root, switch, drive]
  - name: pcie-state
    type: enum
    entries:
      - name: unread
        doc: It was not safe to ask.
      - name: read
      - name: asleep
        doc: Asking would have woken it.
      - name: gone
        doc: It gave no answer, or is below a link that is down.
  - name: mmc-mode
    type: enum
    entries: [unknown, legacy, hs, sdr12, sdr25, sdr50, ddr50, sdr104, ddr52,
              hs200, hs400]

attribute-sets:
  - name: info
    attributes:
      - name: pad
        type: pad
      - name: version
        type: string
        doc: The module's release.
      - name: instance
        type: u64
        doc: New with each load of the module.
      - name: unit-shift
        type: u32
        doc: The buckets count time in units of 2^unit-shift ns.
      - name: sub-bits
        type: u32
        doc: Each power of two is cut into 2^sub-bits buckets.
      - name: buckets
        type: u32
        doc: How many buckets a histogram has. The last has no end.
      - name: percpu-bytes
        type: u64
        doc: The memory in per-CPU copies of histograms.
      - name: percpu-limit-bytes
        type: u64
      - name: events-logged
        type: u64
        doc: The seq of the latest event, or 0.
      - name: events-skipped
        type: u64
        doc: Events that came too fast to be logged, and so have no seq.

  - name: counts
    doc: One operation's counters on one disk.
    attributes:
      - name: pad
        type: pad
      - name: op
        type: u32
        enum: op
      - name: errors
        type: u64
        doc: Requests that failed. They are timed like any other.
      - name: requeues
        type: u64
        doc: Times the driver gave a request back.
      - name: timeouts
        type: u64
      - name: failovers
        type: u64
        doc: Requests that NVMe multipath took to another path.
      - name: untimed
        type: u64
        doc: Requests seen to end but not to start. No histogram has them.
      - name: retries
        type: u64
        doc: |
          Requests that ended well after a try that failed. Each such try is
          among the requeues too. It means nothing without shows-retries.

  - name: disk
    attributes:
      - name: id
        type: u64
        doc: |
          New each time the disk's counters start from zero, a reload of the
          module included. Subtract only readings with the same id.
      - name: pad
        type: pad
      - name: name
        type: string
        doc: As in /sys/block.
      - name: enabled
        type: u8
        doc: 1 while its requests are counted. A loop device starts at 0.
        checks:
          max: 1
      - name: slow-ns
        type: u64
        doc: The threshold for slow and stuck requests, from 1 us to 1 hour.
      - name: observed-ns
        type: u64
        doc: For how long it has been enabled.
      - name: busy-ns
        type: u64
        doc: How much of that it had a request. Absent while iostats is off.
      - name: counts
        type: nest
        nested-attributes: counts
        multi-attr: true
      - name: slow
        type: u64
        doc: Requests that passed the threshold, whether logged or not.
      - name: stalls
        type: u64
        doc: |
          Times the disk completed nothing for longer than the threshold while
          a read, write or flush waited.
      - name: longest-stall-ns
        type: u64
      - name: stuck
        type: u32
        doc: |
          Requests that now wait past the threshold, unless their queue moves.
          Absent while disabled.
      - name: oldest-stuck-ns
        type: u64
        doc: 0 with none, and perhaps a lower bound. Absent while disabled.
      - name: last-slow-time
        type: u64
      - name: last-stall-time
        type: u64
      - name: last-error-time
        type: u64
      - name: last-timeout-time
        type: u64
      - name: rows-bytes
        type: u64
        doc: The memory in its histograms and other state.
      - name: slots-bytes
        type: u64
        doc: The memory in its requests' start times.
      - name: last-long-time
        type: u64
        doc: Of the latest slow request that reached long-ms or long-pcie-ms.
      - name: stuck-place
        type: u32
        enum: place
        doc: Of the oldest.
      - name: resets
        type: u64
        doc: Of its NVMe controller, since first-id. Waking from sleep is none.
      - name: last-reset-time
        type: u64
        doc: When it was noticed, within a second of its start.
      - name: longest-reset-ns
        type: u64
        doc: A lower bound. Absent if none was seen to last half a second.
      - name: resetting-ns
        type: u64
        doc: For how long, at least, a reset has been under way, or failed.
      - name: first-id
        type: u64
        doc: |
          The id that this drive first had. It stays when the drive goes away
          and returns, and so do the resets, all that follows, and the times of
          the last error and timeout.
      - name: drops
        type: u64
        doc: Times it went away. With none, all that follows is absent.
      - name: unclean-drop-time
        type: u64
        doc: The latest at which it was open, or had just failed a request.
      - name: last-drop-time
        type: u64
      - name: previous-drop-time
        type: u64
      - name: former-name
        type: string
        doc: Its name when it last went away.
      - name: earlier-counts
        type: nest
        nested-attributes: counts
        multi-attr: true
        doc: Its errors and timeouts up to then, which counts leaves out.
      - name: wakes
        type: u64
        doc: The stalls that followed asleep-ms of idle, or came first of all.
      - name: last-long-awake-time
        type: u64
        doc: As last-long-time, leaving out the requests that waited for a wake.
      - name: shows-retries
        type: flag
        doc: Its driver is NVMe, mmc or SCSI, whose failed tries can be seen.
      - name: retried-ns
        type: u64
        doc: The device time of all its retries, from their first tries.
      - name: last-retry-time
        type: u64
        doc: When the latest of those ended.

  - name: hist
    doc: |
      A histogram, or part of one. One with many buckets in use takes several
      messages in a row, which differ only in buckets and counts.
    attributes:
      - name: id
        type: u64
        doc: The disk's.
      - name: pad
        type: pad
      - name: op
        type: u32
        enum: op
      - name: time
        type: u32
        enum: time
      - name: size
        type: u32
        doc: |
          Only for the device time of reads and writes. 0, 1 and 2 are requests
          of up to 4, 32 and 256 KiB, and 3 is larger ones.
      - name: bytes
        type: u64
        doc: Only for device time. It includes untimed requests.
      - name: sum-ns
        type: u64
        doc: Absent, like all that follow, if no request was timed.
      - name: min-ns
        type: u64
      - name: max-ns
        type: u64
      - name: buckets
        type: binary
        sub-type: u16
        doc: The indexes of the buckets in use, rising.
      - name: counts
        type: binary
        sub-type: u64
        doc: The requests in each of those. Aligned to four bytes only.

  - name: event
    attributes:
      - name: id
        type: u64
        doc: The disk's.
      - name: pad
        type: pad
      - name: seq
        type: u64
        doc: Counts from 1, over all disks. A gap is events that were evicted.
      - name: kind
        type: u32
        enum: event-kind
      - name: time
        type: u64
      - name: name
        type: string
        doc: The disk's, which may since have gone.
      - name: op
        type: u32
        enum: op
        doc: With those up to errno, for slow, error, timeout and stuck.
      - name: sector
        type: u64
        doc: In 512 bytes from the disk's start. Absent for a flush.
      - name: bytes
        type: u32
        doc: For an error, this and the sector are of the part that failed.
      - name: device-ns
        type: u64
        doc: For a timeout or a stuck request, the time so far.
      - name: queue-ns
        type: u64
        doc: For a stuck request with no device-ns, at least its time so far.
      - name: idle-ns
        type: u64
        doc: How long the disk had been idle before a slow request.
      - name: silent-ns
        type: u64
        doc: For how much of its device time the disk completed nothing else.
      - name: errno
        type: u32
        doc: Positive.
      - name: present
        type: u8
        doc: 1 if the disk came, 0 if it went.
      - name: link-type
        type: u32
        enum: link-type
        doc: With those up to to-width, for the kind link.
      - name: where
        type: string
        doc: The port or device whose link changed.
      - name: from-rate-kts
        type: u32
        doc: Thousands of transfers a second on each lane.
      - name: from-width
        type: u32
        doc: Lanes or data lines. 0 means that there was no answer.
      - name: to-rate-kts
        type: u32
      - name: to-width
        type: u32
      - name: place
        type: u32
        enum: place
        doc: For stuck. A task with no request yet has the op other, and 0 bytes.

  - name: link
    doc: Facts only. With the type none there is nothing but id and type.
    attributes:
      - name: id
        type: u64
        doc: The disk's.
      - name: pad
        type: pad
      - name: type
        type: u32
        enum: link-type
      - name: changes
        type: u64
      - name: change-age-ns
        type: u64
        multi-attr: true
        doc: Of the latest changes, up to link-max-changes, newest first.
      - name: pcie
        type: nest
        nested-attributes: pcie
      - name: mmc
        type: nest
        nested-attributes: mmc
      - name: usb
        type: nest
        nested-attributes: usb

  - name: pcie
    attributes:
      - name: dt-compatible
        type: string
        doc: The controller's first "compatible" in the device tree.
      - name: dt-max-link-speed
        type: u32
        doc: The generation that the device tree asks for.
      - name: hop
        type: nest
        nested-attributes: pcie-hop
        multi-attr: true
        doc: Root first, up to link-max-hops.
      - name: dt-num-lanes
        type: u32
        doc: The lanes that the device tree gives the root port.

  - name: pcie-hop
    attributes:
      - name: above
        type: nest
        nested-attributes: pcie-end
        doc: The port. Absent where the kernel sees none.
      - name: below
        type: nest
        nested-attributes: pcie-end
      - name: best-gen
        type: u32
        doc: The fastest that it has been seen since the module loaded.
      - name: best-width
        type: u32
        doc: The widest.

  - name: pcie-end
    doc: |
      The registers are as read from the PCI Express and AER capabilities, and
      are there only in the state read.
    attributes:
      - name: address
        type: string
        doc: As in /sys/bus/pci/devices.
      - name: kind
        type: u32
        enum: pcie-kind
      - name: state
        type: u32
        enum: pcie-state
      - name: external
        type: flag
        doc: A Thunderbolt or USB4 port.
      - name: devctl
        type: u32
      - name: lnkcap
        type: u32
      - name: lnkctl
        type: u32
      - name: lnksta
        type: u32
      - name: lnkcap2
        type: u32
      - name: lnkctl2
        type: u32
      - name: lnksta2
        type: u32
      - name: aer
        type: flag
        doc: It has the three registers that follow.
      - name: aer-cor-status
        type: u32
      - name: aer-uncor-status
        type: u32
      - name: aer-root-command
        type: u32
      - name: drops-errors
        type: flag
        doc: A bridge that passes on no error messages, its SERR being off.

  - name: mmc
    attributes:
      - name: host
        type: string
        doc: As "mmc0".
      - name: emmc
        type: flag
        doc: The card is MMC or eMMC, not SD.
      - name: asleep
        type: flag
        doc: It is powered off.
      - name: mode
        type: u32
        enum: mmc-mode
      - name: width
        type: u32
        doc: Data lines.
      - name: signal-mv
        type: u32
      - name: clock-hz
        type: u32
        doc: As asked of the host.
      - name: actual-clock-hz
        type: u32
        doc: As the host reports it.
      - name: host-modes
        type: u32
        enum: mmc-mode
        enum-as-flags: true
      - name: host-width
        type: u32
      - name: card-modes
        type: u32
        enum: mmc-mode
        enum-as-flags: true
      - name: card-width
        type: u32
      - name: card-may-hide-modes
        type: flag
        doc: An SD 3 card at 3.3 V, where it does not list its UHS modes.
      - name: command-queue
        type: flag
        doc: Command queueing is on.

  - name: usb
    attributes:
      - name: host
        type: string
        doc: The root hub, as "usb2".
      - name: host-max-kbps
        type: u32
        doc: The speed of its controller's best port.
      - name: host-lacks-uas
        type: flag
        doc: It has no scatter-gather, or no streams.
      - name: driver
        type: string
        doc: As "uas" or "usb-storage".
      - name: offers-uas
        type: flag
      - name: gone
        type: flag
      - name: hop
        type: nest
        nested-attributes: usb-hop
        multi-attr: true
        doc: Root first, up to link-max-hops.
      - name: machine-max-kbps
        type: u32
        doc: The speed of the best port of any controller.

  - name: usb-hop
    doc: A hub, or last the drive, and its link to the hub above.
    attributes:
      - name: address
        type: string
        doc: As "2-1.4".
      - name: vendor
        type: u32
      - name: product
        type: u32
      - name: kbps
        type: u32
      - name: max-kbps
        type: u32
        doc: The best that it offers.

# The flag admin-perm would mean CAP_NET_ADMIN, so no operation has it.
  - name: owner
    doc: |
      What one process did on one device, in one cgroup and under one name.
      With too many processes to tell apart, later ones lack the pid, then also
      name and cgroup, and at last the device; no byte is left out.
    attributes:
      - name: pid
        type: s32
        doc: |
          Of the process, whichever thread it was. In a reply it is of the
          initial pid namespace, and in a request of the sender's.
      - name: pad
        type: pad
      - name: started-ns
        type: u64
        doc: From boot to the process's start, which tells a reused pid.
      - name: name
        type: string
      - name: kernel
        type: flag
        doc: It is a kernel thread, or with no name an interrupt.
      - name: program
        type: flag
        doc: It is, or descends from, the process given to owner-watch.
      - name: cgroup-id
        type: u64
        doc: In cgroup v2, the process's; for a kernel thread, the bio's.
      - name: cgroup
        type: string
        doc: Its path from the root, unless that is over 3,071 bytes.
      - name: major
        type: u32
        doc: |
          Of a disk, partition or volume. A bio counts on each device of a stack
          that it passes, but under NVMe or dm multipath only on the head.
          Dirtied folios count on their file system's device, which for btrfs
          is the anonymous one in mountinfo.
      - name: minor
        type: u32
      - name: io
        type: u32
        enum: io
      - name: count
        type: u64
        doc: Of bios or folios.
      - name: bytes
        type: u64

operations:
  list:
    - name: info-get
      doc: The module's version, bucket scheme and totals.
      attribute-set: info
      do:
        reply:
          attributes: [version, instance, unit-shift, sub-bits, buckets,
                       percpu-bytes, percpu-limit-bytes, events-logged,
                       events-skipped]

    - name: disk-get
      doc: |
        The settings and counters of each disk, or of the one with this id. An
        id that no disk has gives ENODEV, here and in the next three.
      attribute-set: disk
      dump:
        request:
          attributes: [id]
        reply:
          attributes: [id, name, enabled, slow-ns, observed-ns, busy-ns, counts,
                       slow, stalls, longest-stall-ns, stuck, oldest-stuck-ns,
                       last-slow-time, last-stall-time, last-error-time,
                       last-timeout-time, rows-bytes, slots-bytes,
                       last-long-time, stuck-place, resets, last-reset-time,
                       longest-reset-ns, resetting-ns, first-id, drops,
                       unclean-drop-time, last-drop-time, previous-drop-time,
                       former-name, earlier-counts, wakes, last-long-awake-time,
                       shows-retries, retried-ns, last-retry-time]

    - name: disk-set
      doc: |
        Change a disk's settings. It needs the id, and CAP_SYS_ADMIN in the
        initial user namespace. A request that is refused changes nothing.
      attribute-set: disk
      do:
        request:
          attributes: [id, enabled, slow-ns]

    - name: hist-get
      doc: The histograms in use of each disk, or of the one with this id.
      attribute-set: hist
      dump:
        request:
          attributes: [id]
        reply:
          attributes: [id, op, time, size, bytes, sum-ns, min-ns, max-ns,
                       buckets, counts]

    - name: link-get
      doc: The link of each disk, or of the one with this id.
      attribute-set: link
      dump:
        request:
          attributes: [id]
        reply:
          attributes: [id, type, changes, change-age-ns, pcie, mmc, usb]

    - name: event-get
      doc: |
        The logged events, or those after this seq, oldest first. They show
        sector numbers, so it needs CAP_SYS_ADMIN as disk-set does.
      attribute-set: event
      dump:
        request:
          attributes: [seq]
        reply:
          attributes: [id, seq, kind, time, name, op, sector, bytes, device-ns,
                       queue-ns, idle-ns, silent-ns, errno, present, link-type,
                       where, from-rate-kts, from-width, to-rate-kts, to-width,
                       place]

    - name: gone-get
      doc: |
        The latest 32 drives that went away and have not returned. A virtual
        disk is among them only if it had errors.
      attribute-set: disk
      dump:
        reply:
          attributes: [last-error-time, last-timeout-time, resets,
                       last-reset-time, longest-reset-ns, first-id, drops,
                       unclean-drop-time, last-drop-time, previous-drop-time,
                       former-name, earlier-counts]

    - name: owner-watch
      doc: |
        Count who sends I/O, for this socket, from now until it is closed. The
        pid, if given, is of a program to mark. It needs CAP_SYS_ADMIN as
        disk-set does. At most 32 sockets can watch; the next gets EBUSY.
      attribute-set: owner
      do:
        request:
          attributes: [pid]

    - name: owner-get
      doc: |
        What has been counted for this socket since owner-watch, or since its
        previous owner-get. It gives ENOTCONN if the socket does not watch.
      attribute-set: owner
      dump:
        reply:
          attributes: [pid, started-ns, name, kernel, program, cgroup-id,
                       cgroup, major, minor, io, count, bytes]
