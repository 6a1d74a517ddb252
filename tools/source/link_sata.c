// SPDX-License-Identifier: GPL-2.0-only
/* A SATA link. libata shows all of it to anyone, and asks no hardware for that. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/link.h"
#include "source/sysfs.h"

/* Word 76 of the drive's IDENTIFY data, which begins at byte 60 of this page. */
#define SATA_CAPABILITIES_AT (60 + 2 * 76)
/* Bit N is generation N. A parallel drive has no bit set, or all. */
#define SPEED_BITS 0xe

/* The kernel prints "1.5 Gbps", "3.0 Gbps", "6.0 Gbps" or "<unknown>". */
static uint32_t read_gen(const struct sata_link *sata, const char *file)
{
	long long gbps;

	sysfs_read_number(&gbps, "/sys/class/ata_link/%s/%s", sata->address,
			  file);
	return gbps == 1 ? 1 : gbps == 3 ? 2 : gbps == 6 ? 3 : 0;
}

static unsigned int read_capabilities(const char *disk)
{
	uint8_t page[1024] = {};
	unsigned int word;

	sysfs_read_all((char *)page, sizeof(page),
		       SYS_BLOCK "/%s/device/vpd_pg89", disk);
	word = page[SATA_CAPABILITIES_AT] | page[SATA_CAPABILITIES_AT + 1] << 8;
	return word == UINT16_MAX ? 0 : word;
}

/* A line is as "[ 1234.500000000]BusError, Timeout". */
static void read_errors(struct sata_link *sata, const char *device)
{
	char *text = sysfs_read_whole("/sys/class/ata_device/%s/ering", device);
	char *rest = text, *line;

	sata->counted = text;
	while ((line = strsep(&rest, "\n")))
		if (sata->nr_errors < SATA_KEPT_ERRORS &&
		    (strstr(line, "]BusError") || strstr(line, " BusError")))
			sata->errors_ms[sata->nr_errors++] =
				(uint64_t)(1000 * strtod(line + 1, NULL));
	free(text);
}

void link_read_sata(struct link *link, const char *disk)
{
	char place[PATH_MAX] = "", port[11], host[11], channel[11], target[11];
	struct sata_link sata = {};
	unsigned int capabilities;
	struct label device;
	const char *at;

	if (readlink(label(SYS_BLOCK "/%s", disk).text, place,
		     sizeof(place) - 1) < 0)
		return;
	for (at = strstr(place, "/ata"); at; at = strstr(at + 1, "/ata"))
		if (sscanf(at,
			   "/ata%10[0-9]/host%10[0-9]/target%*[0-9]:%10[0-9]:%10[0-9]",
			   port, host, channel, target) == 4)
			break;
	if (!at)
		return;

	COPY_TEXT(sata.address, label("link%s.%s", port, channel).text);
	device = label("dev%s.%s.0", port, channel);
	if (!sysfs_exists("/sys/class/ata_link/%s", sata.address)) {
		COPY_TEXT(sata.address, label("link%s", port).text);
		device = label("dev%s.%s", port, target);
	}
	sata.gen = read_gen(&sata, "sata_spd");
	capabilities = read_capabilities(disk);
	if (!sata.gen && !capabilities)
		return;

	for (unsigned int bits = (capabilities & SPEED_BITS) >> 1; bits;
	     bits >>= 1)
		sata.drive_gen++;
	sata.set_gen = read_gen(&sata, "hw_sata_spd_limit");
	sata.limit_gen = read_gen(&sata, "sata_spd_limit");
	COPY_TEXT(sata.host, label("host%s", host).text);
	sysfs_read(sata.policy, sizeof(sata.policy),
		   "/sys/class/scsi_host/%s/link_power_management_policy",
		   sata.host);
	read_errors(&sata, device.text);
	*link = (struct link){ LINK_SATA, .sysfs_only = true, .sata = sata };
}
