/* SPDX-License-Identifier: GPL-2.0-only */
/* Not all the tracepoints that we need are exported, so they are found by name. */
#ifndef BLKLAT_TRACEPOINT_H
#define BLKLAT_TRACEPOINT_H

#include <linux/tracepoint.h>

/*
 * This takes any function, so have the compiler check its type by a call to
 * check_trace_callback_type_NAME().
 */
struct blklat_probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint;
};

/*
 * Attaches all of them, or none. After a failure, as after a detach, one may still
 * be running until tracepoint_synchronize_unregister() returns.
 */
int blklat_attach(struct blklat_probe *probes, unsigned int count);
void blklat_detach(struct blklat_probe *probes, unsigned int count);

#endif
