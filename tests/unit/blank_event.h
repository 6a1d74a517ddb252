/* SPDX-License-Identifier: GPL-2.0-only */
/* An event of which nothing is known yet. */
#ifndef BLKLAT_TESTS_BLANK_EVENT_H
#define BLKLAT_TESTS_BLANK_EVENT_H

#include "model/event.h"

static inline void event_init(struct event *event)
{
	*event = (struct event){
		.sector = UNKNOWN,
		.partition = UNKNOWN,
		.bytes = UNKNOWN,
		.device_ns = UNKNOWN,
		.queue_ns = UNKNOWN,
		.idle_ns = UNKNOWN,
		.silent_ns = UNKNOWN,
		.place = UNKNOWN,
	};
}

#endif
