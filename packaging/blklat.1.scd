blklat(1)

; SPDX-License-Identifier: GPL-2.0-only

# NAME

blklat - disk latency histograms and link state

# SYNOPSIS

*blklat* [_DISK_...] [*--json*]++
*blklat* _COMMAND_ [_DISK_...] [_OPTION_...]++
*blklat* *--version*

# DESCRIPTION

*blklat* shows how long a disk's requests take, what PCIe, SATA, mmc or USB link the
disk got, and, if it is slow, why. It reads from the kernel module of the same
name, which counts every request from the moment it is loaded. Neither writes to
a disk's sectors or to a device's registers.

_DISK_ is a name (nvme0n1, nvme0), a device (/dev/nvme0n1p2, or a link in
/dev/disk), or any path on a mounted file system (/). A path has a slash in it,
or is a single dot. A dm, md or multipath device, which you may call by its
volume's name, stands for the disks under it. A path on a loop mount stands for
the disk that holds the image, and a path on an overlay for the disk of its
upper directory. With no _DISK_, a command takes every disk, except those that
are switched off and nbd devices with no server.

A request's _queue_ time runs until its first hand-over to the driver, and its
_device_ time from then until it completes. Its _total_ time is both, and is
what programs feel. *blklat* shows total time where the queue is a real part of
it, and otherwise device time.

Only *events*, *check --load*, the history, the names of programs and changes to
settings need root. MB is 10^6 bytes.

# EXAMPLES

Which disk is the system on, and how is it doing?

	blklat /

Did the link train at PCIe Gen3?

	blklat link --expect gen3

Is it the disk that this program waits for?

	blklat check --pid 4242 --for 20s

Is this program slow because of the disk, and if so, why?

	sudo blklat check -- make

How fast can this SSD read?

	sudo blklat check --load nvme0n1

How fast can it write, and does it keep its data?

	blklat check --write .

What slowed it last night? (Enable blklat-history.service first.)

	sudo blklat report --since 12h

# OPTIONS

*-h*, *--help*
	Show the options and an example. Every command has its own.

*-V*, *--version*
	Show the version of this program, and that of the module if it is loaded.

*--json*
	Print JSON instead of text, a document to a line.

# COMMANDS

With no command, *blklat* shows a line for each disk: what is mounted from it,
its link and verdict, and its p50, p99 and maximum. Any finding follows.
The boot partitions of an eMMC are shown only when named or in trouble.

## hist [DISK...] [-i SECS [-c N]] [--json] [-- CMD...]

Histograms and percentiles, by operation and by size: since the module was
loaded, for each interval, or for the time that _CMD_ runs.

*-i*, *--interval* _SECS_
	Show each interval of that length.

*-c*, *--count* _N_
	Stop after _N_ intervals.

## link [DISK...] [--expect WORD] [--json]

Each hop of a disk's link, the most that it can carry, a verdict, and what to do
about it. With no module it answers from sysfs, which tells less.

*--expect* _WORD_
	Test that the link is at least _WORD_, such as gen3, gen3x4, sata3, sdr104 or
	usb3, and is neither unstable nor down.

## events [DISK...] [--since T] [--until T] [--follow] [--json]

The log that the module keeps: requests that were slow, failed, were retried,
timed out or got stuck, links that changed, NVMe resets, and disks that came or went.

*--since* _T_, *--until* _T_
	Only those from _T_, or up to it, as for *report*.

*-f*, *--follow*
	Go on, and show events as they happen.

## check [DISK...] [--load|--write [-o FILE [--force]] [--markdown] [--names]] [--pid PID] [--for TIME] [-v] [--json] [-- CMD...]

Whether a disk is healthy and as fast as its link allows, and if not, why. Each
disk gets a verdict (FAIL, WARN, SLOW, NOTE, OK, or IDLE if it did too little to
be judged), its figures, and for each finding the cause and one thing to try. It
judges what the disk has done since the module was loaded, or while it watches.
With _PID_ or _CMD_ it first says where the time of that process and its
descendants went: waiting for storage, on the CPU, waiting for a CPU, or asleep.

*--pid* _PID_
	Watch a process that is already running, until it ends or Ctrl-C. Another
	user's needs root.

*--for* _TIME_
	Watch for that long at most, such as 30s or 5m, with or without a program.
	A _CMD_ that outlasts it is not stopped: *blklat* answers, then waits for it.
	With *--load* or *--write*, it is how long the first, sequential phase lasts.

*-v*, *--verbose*
	Also list each check that passed or was skipped, and all the advice.

*--load*
	Judge by a benchmark instead: about 10 seconds of reads for each
	disk, which is opened read-only.

*--write*
	The same with writes and commits too, for about 25 seconds, through a scratch
	file that is read back and leaves no trace. Each _DISK_ is then a directory, or
	stands for its writable mount with most free space. The file takes a quarter
	of the free space, and at most 1 GiB. It refuses a disk that is in trouble,
	and stops at the first error.

*-o*, *--output* _FILE_, *--force*
	Keep the load as a capture, as *record* would, with its phases.

*--markdown*
	Print the load's figures as a table to post, a row for each disk.

*--names*
	Let _FILE_ and the table name other programs that used the disk.

## top [DISK...] [-i SECS]

A live heat map of latency over time, which opens with the history if there is
one. The key ? lists the others.

*-i*, *--interval* _SECS_
	The time that a column stands for; by default a second.

## record {-o FILE [--force] | --history [-o DIR] [--keep SIZE]} [DISK...] [-i SECS] [-c N] [--pid PID] [--for TIME] [--no-sensors] [--names] [-- CMD...]

Write a capture of histograms, links, temperatures and events: for _N_
intervals, for the time that _CMD_ runs, or until SIGINT, SIGTERM or SIGHUP.
With _PID_ or _CMD_, _FILE_ also has where that program's time went.

*--pid* _PID_, *--for* _TIME_
	As for *check*. The history takes no _PID_.

*-o*, *--output* _FILE_
	Where to write. With -, the capture goes to standard output and the output
	of _CMD_ to standard error.

*--force*
	Overwrite _FILE_, once the first interval has ended. A block device is never
	overwritten.

*--history*
	Keep the recent past for *report*, in _DIR_ or /run/blklat/history, with the
	names of programs and with no sensor. *blklat-history.service* runs this.

*--keep* _SIZE_
	Drop the oldest of the history past _SIZE_: from 16K, and by default 32M.

*-i*, *--interval* _SECS_
	The length of an interval; by default a second, or 10 for the history.

*-c*, *--count* _N_
	Stop after _N_ intervals.

*--no-sensors*
	Never ask a drive for its temperature or its SMART data.

*--names*
	Keep the name of the program and, as root, those of the busiest processes and
	cgroups. _FILE_ then has mode 0600.

## report [FILE...] [--since T] [--until T] [--disk NAME] [-v] [--json | --markdown | --html OUT]

Explain one capture, or compare several side by side. It needs no module. A
_FILE_ of - is standard input, and a directory is a history.

*--since* _T_, *--until* _T_
	Only the intervals from _T_, or up to it; with no _FILE_, of the history. _T_
	is a local time such as 03:00, 3am, today, "yesterday 23:00" or
	"2026-01-31 03:00:15", one in RFC 3339, or an age such as now, 90m, 1h30m or
	"2 hours ago".

*--disk* _NAME_
	Only that disk. Otherwise a comparison takes the busiest of each capture.

*-v*, *--verbose*
	For one capture, also list each check, and show what
	*link*, *hist* and *events* would have.

*--markdown*
	Print Markdown, for a forum or a bug report.

*--html* _OUT_
	Write a self-contained page with charts to _OUT_, which may be -, a new file
	or an earlier page. Any other file is left alone. A page that names programs
	has mode 0600.

## metrics [DISK...] [-o FILE]

The counts since the module was loaded, and each link's state, as Prometheus
text.

*-o*, *--output* _FILE_
	Replace _FILE_ atomically, with the mode that the umask allows. It must be
	new or a regular file. On failure the old file stays.

## set DISK... [--slow TIME] [--on|--off] [--json]

Change a disk's settings, or with no option show them. They
last until the disk goes or the module is unloaded.

*--slow* _TIME_
	Log the requests that take longer than _TIME_, such as 50ms.

*--on*, *--off*
	Count the disk's requests, or stop. Loop devices start switched off.

# SIGNALS

SIGINT, SIGTERM and SIGHUP are passed on to _CMD_, whose end is awaited. If
it has not ended 3 seconds later and a disk hangs, it is left behind. If standard output fails, *blklat* says so and stops, and _CMD_ gets SIGTERM.

# EXIT STATUS

*0*
	Nothing is wrong.

*1*
	*link* found a link degraded, unstable, down or not as expected; or *check*
	has a warning or an error, or lost a named disk. Across disks, 1 outranks 2.

*2*
	It could not be done, or *--expect* could not tell; or *check* could not check
	a named disk, or any, because it is switched off or none of its requests was
	timed. Standard error gives the cause and the remedy.

With _CMD_, *hist* and *record* pass on its status, and *check* only reports it.
Findings do not change the status of *report*.

# ENVIRONMENT

*NO_COLOR*
	If set and not empty, output has no colour.

*SUDO_UID*, *SUDO_GID*
	Under sudo, the owner of a capture or page that *blklat* writes.

*LC_ALL*, *LC_CTYPE*, *LANG*
	Outside a UTF-8 locale, output is ASCII.

# MODULE PARAMETERS

*percpu_limit_kib*
	The memory, in KiB, that CPUs may take for their own copies of histograms.
	Past it they share one, which is as exact and a little slower. The limit is
	for all disks together. By default it is 1344 for each CPU, which is enough
	for eight busy disks, and at least 16384. Root can change it in
	/sys/module/blklat/parameters, or keep a value with "options blklat
	percpu_limit_kib=65536" in /etc/modprobe.d/blklat.conf. Lowering it frees
	nothing, since a copy stays as long as its disk.

# FILES

_modules-load.d/blklat.conf_
	Loads the module at boot.

_blklat-metrics.timer_, _blklat-metrics.service_
	Write the metrics for node_exporter, once enabled.

_blklat-history.service_, _/run/blklat/history_
	Keep the recent past, once enabled, in files that only root can read.

_share/doc/blklat_
	The manual, under /usr or /usr/local. It explains verdicts, findings, JSON
	keys and metrics.

# SEE ALSO

*iostat*(1), *blktrace*(8), *dkms*(8), *lsblk*(8), *lspci*(8)
