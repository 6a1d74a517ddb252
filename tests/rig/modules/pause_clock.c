// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds up the next task that logs a stuck request, just after it has read the
 * clock, for as long as "paused" stays set. That widens a race of nanoseconds.
 */
#include <linux/kprobes.h>
#include <linux/module.h>

static bool paused;
module_param(paused, bool, 0644);

static struct task_struct *logger;
static bool done;

static int note_logger(struct kprobe *probe, struct pt_regs *regs)
{
	if (!done)
		WRITE_ONCE(logger, current);
	return 0;
}

static int hold_logger(struct kretprobe_instance *call, struct pt_regs *regs)
{
	if (READ_ONCE(logger) != current || !in_task() || done)
		return 0;
	done = true;
	WRITE_ONCE(paused, true);
	while (READ_ONCE(paused))
		cpu_relax();
	return 0;
}

static struct kprobe entry = { .symbol_name = "blklat_event_stuck",
			       .pre_handler = note_logger };
static struct kretprobe clock = { .kp.symbol_name = "ktime_get",
				  .handler = hold_logger };

static int __init pause_clock_init(void)
{
	int err = register_kretprobe(&clock);

	if (err)
		return err;
	err = register_kprobe(&entry);
	if (err)
		unregister_kretprobe(&clock);
	return err;
}

static void __exit pause_clock_exit(void)
{
	unregister_kprobe(&entry);
	unregister_kretprobe(&clock);
}

module_init(pause_clock_init);
module_exit(pause_clock_exit);
MODULE_DESCRIPTION("Lets a request be issued while it is being logged as stuck");
MODULE_LICENSE("GPL");
