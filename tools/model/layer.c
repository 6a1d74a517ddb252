// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "base/intern.h"
#include "model/layer.h"

struct layer *layers_find(const struct layers *layers, const struct layer *like)
{
	struct layer *layer;

	for_each_layer_of(layer, layers, like->kind)
		if (layer->traits == like->traits &&
		    !strcmp(layer->device, like->device))
			return layer;
	return NULL;
}

void layers_add(struct layers *sum, const struct layer *more, size_t count)
{
	struct layer *layer, both;

	for (; count; count--, more++) {
		layer = layers_find(sum, more);
		if (!layer && sum->count == MAX_LAYERS)
			continue;
		layer = layer ?: APPEND(sum->list, sum->count);
		both = *more;
		both.name = intern(more->name);
		for (size_t i = 0; i < LAYER_FIGURES; i++)
			both.figures[i] += layer->figures[i];
		*layer = both;
	}
}

void layers_subtract(struct layers *now, const struct layers *before)
{
	const struct layer *old;
	struct layer *layer;
	size_t kept = 0;

	for_each_layer(layer, now) {
		old = layers_find(before, layer);
		for (size_t i = 0; old && i < LAYER_FIGURES; i++)
			layer->figures[i] =
				excess(layer->figures[i], old->figures[i]);
		if (old && layer->figures[LAYER_REQUESTS])
			now->list[kept++] = *layer;
	}
	now->count = kept;
}

bool layers_have_names(const struct layers *layers)
{
	const struct layer *layer;

	for_each_layer(layer, layers)
		if (*layer->name)
			return true;
	return false;
}

void layers_drop_names(struct layers *layers)
{
	struct layer *layer;

	for_each_layer(layer, layers)
		layer->name = "";
}

void layers_free(struct layers *layers)
{
	free(layers->list);
	*layers = (struct layers){};
}
