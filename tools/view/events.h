/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_VIEW_EVENTS_H
#define BLKLAT_VIEW_EVENTS_H

#include "model/snapshot.h"

/*
 * Add what happened, without the time, the disk or the kind, and return the text.
 * Details that would take it past @room are left out; SIZE_MAX keeps all.
 */
const char *event_describe(struct words *to, const struct event *event,
			   size_t room);

/*
 * A window's events and what is stuck at its end. The user @named its disks.
 * If @summed, one event stands for the many that are like it.
 */
void events_print(const struct snapshot *window, bool named, bool summed);
/* Only the events, and no word if there are none. */
void events_print_news(const struct snapshot *window, bool summed);

#endif
