/* SPDX-License-Identifier: GPL-2.0-only */
/* What the rules about spells share: choosing one, wording it, and claiming it. */
#ifndef BLKLAT_CHECK_CHANGE_H
#define BLKLAT_CHECK_CHANGE_H

#include "check/rules.h"
#include "model/spells.h"

extern const char too_short_a_run[];

/* The few that did most harm, worst first. Our own load has none. */
struct spells worst_spells(const struct track *track, enum gauge last_gauge);
/* As "4 KiB writes". */
struct label class_name(unsigned int op, struct work work);
struct label mean_time(struct work work);
/* Begin a finding with what changed and when. cite() ends the sentence. */
void raise_change(struct exam *exam, const char *id, const struct spell *spell,
		  struct label from, struct label to);
/* Claim the waits in @spell, and wherever else @other did @iops and did harm. */
void explain_spell(struct exam *exam, const struct spell *spell,
		   struct class other, double iops);

#endif
