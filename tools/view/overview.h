/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_VIEW_OVERVIEW_H
#define BLKLAT_VIEW_OVERVIEW_H

#include "check/checkup.h"

void overview_print(const struct judgement *judgement);

#endif
