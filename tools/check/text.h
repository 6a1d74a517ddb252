/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_CHECK_TEXT_H
#define BLKLAT_CHECK_TEXT_H

#include "check/checkup.h"

/* One line or a few, with its severity and id; @disk's name too if not NULL. */
void finding_print(const struct finding *finding, const char *disk);

void checkups_print(const struct judgement *judgement);

#endif
