/* SPDX-License-Identifier: GPL-2.0-only */
/* The partitions, volumes and array over a disk, from sysfs. */
#ifndef BLKLAT_SOURCE_STACK_H
#define BLKLAT_SOURCE_STACK_H

#include "model/disk.h"

/* It has no pointers, since a child fills it in. Zeroed, it is empty. */
struct stack {
	size_t count;
	struct {
		struct layer layer;
		char name[VOLUME_NAME_SIZE];
	} list[MAX_LAYERS / 2];
};

/* Also notes the disk's array in @queue, whose settings must have been read. */
void stack_read(struct stack *stack, const char *disk, struct queue *queue);
/* Whether a write to @device can take room in a snapshot or a thin pool. */
bool stack_takes_hidden_room(const char *device);
/* Set the figures that the kernel keeps of its device. */
void layer_read_figures(struct layer *layer);

#endif
