// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "source/sysfs.h"

#define FORMAT_PATH(path, format)                            \
	do {                                                 \
		va_list args;                                \
		va_start(args, format);                      \
		vsnprintf(path, sizeof(path), format, args); \
		va_end(args);                                \
	} while (0)

bool sysfs_read(char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	size_t length, lead;
	FILE *file;
	bool read;

	FORMAT_PATH(path, format);
	file = fopen(path, "re");
	read = file && fgets(text, (int)size, file);
	if (file)
		fclose(file);

	length = read ? strlen(text) : 0;
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	text[length] = '\0';
	lead = strspn(text, " ");
	memmove(text, text + lead, length - lead + 1);
	return read;
}

bool sysfs_read_number(long long *number, const char *format, ...)
{
	char path[PATH_MAX], text[32], *end;

	FORMAT_PATH(path, format);
	sysfs_read(text, sizeof(text), "%s", path);
	*number = strtoll(text, &end, 10);
	return end != text;
}

bool sysfs_exists(const char *format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	return !access(path, F_OK);
}

bool sysfs_name(char name[DISK_NAME_SIZE], const char *format, ...)
{
	char path[PATH_MAX], real[PATH_MAX];

	FORMAT_PATH(path, format);
	if (!realpath(path, real))
		return false;
	copy_text(name, DISK_NAME_SIZE, basename(real));
	return true;
}

size_t sysfs_glob(glob_t *found, const char *format, ...)
{
	char pattern[PATH_MAX];

	FORMAT_PATH(pattern, format);
	*found = (glob_t){};
	return glob(pattern, GLOB_BRACE, NULL, found) ? 0 : found->gl_pathc;
}

void sysfs_read_host(struct host *host)
{
	struct utsname system;

	if (!uname(&system))
		COPY_TEXT(host->kernel, system.release);
	if (!sysfs_read(host->board, sizeof(host->board),
			"/sys/firmware/devicetree/base/model"))
		sysfs_read(host->board, sizeof(host->board),
			   "/sys/class/dmi/id/product_name");
}

void sysfs_read_identity(struct disk *disk)
{
	/* As NVMe, SCSI and mmc name them. */
	static const struct {
		const char *model, *firmware;
	} files[] = {
		{ "model", "firmware_rev" },
		{ "model", "rev" },
		{ "name", "fwrev" },
	};
	size_t i;

	disk->unconnected = !strncmp(disk->name, "nbd", 3) &&
			    !sysfs_exists(SYS_BLOCK "/%s/pid", disk->name);
	for (i = 0; i < ARRAY_SIZE(files); i++) {
		if (!sysfs_read(disk->firmware, sizeof(disk->firmware),
				SYS_BLOCK "/%s/device/%s", disk->name,
				files[i].firmware))
			continue;
		sysfs_read(disk->model, sizeof(disk->model),
			   SYS_BLOCK "/%s/device/%s", disk->name,
			   files[i].model);
		return;
	}
}
