/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Temperatures and a Raspberry Pi's undervoltage alarm, from hwmon. Asking a
 * drive sends it a command, which wakes it and blocks while it hangs. So each
 * reading is given up on after two seconds.
 */
#ifndef BLKLAT_SOURCE_SENSORS_H
#define BLKLAT_SOURCE_SENSORS_H

#include "model/snapshot.h"

void sensors_read_temperature(struct disk *disk);
/* After the temperature: a drive that did not answer is not asked again. */
void sensors_read_log(struct disk *disk);
void sensors_read_supply(struct host *host);

#endif
