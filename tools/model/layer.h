/* SPDX-License-Identifier: GPL-2.0-only */
/* What lies between programs and a disk: volumes, mounts and partitions. */
#ifndef BLKLAT_MODEL_LAYER_H
#define BLKLAT_MODEL_LAYER_H

#include "base/base.h"

enum layer_kind {
	LAYER_VOLUME, /* of dm or md */
	LAYER_MOUNT, /* only if it has a trait, or was frozen */
	LAYER_PARTITION, /* only if it is misaligned */
	LAYER_KINDS
};

enum trait {
	TRAIT_SYNC = 1 << 0, /* it is mounted so */
	TRAIT_FUSE = 1 << 1,
	TRAIT_NO_AES = 1 << 2, /* it encrypts, on a CPU without AES */
};

/* All but the last two are the kernel's counts of its device's reads and writes. */
enum layer_figure {
	LAYER_REQUESTS,
	LAYER_BYTES,
	LAYER_WRITTEN,
	LAYER_REQUEST_NS,
	LAYER_BUSY_NS,
	LAYER_FUSE_NS, /* how long the program waited for it */
	LAYER_FROZEN_NS,
	LAYER_FIGURES
};

/**
 * struct layer - over a window; in a reading, its figures are since boot
 * @device: as the kernel calls it; "" for a mount that could not be told
 * @type: the kernel's word for a dm target, an md level or a file system; or ""
 * @name: a volume's, or a mount point, from intern(); "" without names
 * @traits: see enum trait
 * @height: how many volumes lie under this one
 * @disks: how many disks do
 * @offset: by how many bytes a partition is misaligned
 */
struct layer {
	enum layer_kind kind;
	char device[DISK_NAME_SIZE];
	char type[24];
	const char *name;
	uint32_t traits, height, disks, offset;
	uint64_t figures[LAYER_FIGURES];
};

/* Zeroed, it is empty. */
struct layers {
	struct layer *list;
	size_t count;
};

#define for_each_layer(layer, layers) \
	for_each(layer, (layers)->list, (layers)->count)

#define for_each_layer_of(layer, layers, its_kind) \
	for_each_layer(layer, layers)              \
		if ((layer)->kind == (its_kind))

/* A run keeps no more of one disk's than this. */
#define MAX_LAYERS 64

/* The one that is the same as @like, or NULL. */
struct layer *layers_find(const struct layers *layers,
			  const struct layer *like);
void layers_add(struct layers *sum, const struct layer *more, size_t count);
/* Keep those that did something since @before, and were there then. */
void layers_subtract(struct layers *now, const struct layers *before);
bool layers_have_names(const struct layers *layers);
void layers_drop_names(struct layers *layers);
void layers_free(struct layers *layers);

#endif
