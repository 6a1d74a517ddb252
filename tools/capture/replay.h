/* SPDX-License-Identifier: GPL-2.0-only */
/* From a line of a capture to the window that it stands for. */
#ifndef BLKLAT_CAPTURE_REPLAY_H
#define BLKLAT_CAPTURE_REPLAY_H

#include "capture/lines.h"
#include "model/snapshot.h"

/*
 * @requests is the sum of all counts so far, which must not overflow. @joined
 * says that the timeline ends where @window does.
 */
struct replay {
	struct snapshot window;
	uint64_t requests;
	bool joined;
};

/* A line holds only news, so it turns the window before it into its own. */
void replay_line(struct replay *replay, struct fields line, uint64_t length_ns);

#endif
