/* SPDX-License-Identifier: GPL-2.0-only */
/* What each transport offers to try, for trouble that a link may be behind. */
#ifndef BLKLAT_LINK_EXPERIMENT_H
#define BLKLAT_LINK_EXPERIMENT_H

#include "link/link.h"

/**
 * struct complaint - trouble that a transport may have an experiment for
 * @after_idle: it came only after the disk had been idle
 * @machine: its model
 * @apst_us: an NVMe drive dozes if it wakes within this; UNKNOWN if not read
 */
struct complaint {
	enum complaint_kind {
		COMPLAINT_HANGS, /* timeouts, resets, or stuck requests */
		COMPLAINT_LOST_INTERRUPTS,
		COMPLAINT_RETRIES,
		COMPLAINT_ERRORS,
		COMPLAINT_STALLS,
		COMPLAINT_WAKING,
	} kind;
	bool after_idle;
	const char *disk, *machine;
	uint64_t apst_us;
};

/* @what says what to try and how to undo that, and is empty if there is nothing. */
struct experiment {
	struct words what, command, more;
};

/* Free it. */
struct experiment link_experiment(const struct link *link,
				  const struct complaint *complaint);
void experiment_free(struct experiment *experiment);

#endif
