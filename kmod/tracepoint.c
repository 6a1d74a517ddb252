// SPDX-License-Identifier: GPL-2.0-only
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/printk.h>
#include <linux/string.h>

#include "tracepoint.h"

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	struct blklat_probe *probe = data;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

static int attach_one(struct blklat_probe *probe)
{
	if (!probe->tracepoint)
		for_each_kernel_tracepoint(match_tracepoint, probe);
	if (!probe->tracepoint) {
		pr_err("this kernel has no %s tracepoint\n", probe->name);
		return -ENOENT;
	}
	return tracepoint_probe_register(probe->tracepoint, probe->function,
					 NULL);
}

void blklat_detach(struct blklat_probe *probes, unsigned int count)
{
	while (count--)
		tracepoint_probe_unregister(probes[count].tracepoint,
					    probes[count].function, NULL);
}

int blklat_attach(struct blklat_probe *probes, unsigned int count)
{
	unsigned int i;
	int err;

	for (i = 0; i < count; i++) {
		err = attach_one(&probes[i]);
		if (err) {
			blklat_detach(probes, i);
			return err;
		}
	}
	return 0;
}
