// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <endian.h>
#include <fcntl.h>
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

size_t sysfs_read_all(char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	ssize_t length = 0;
	int file;

	FORMAT_PATH(path, format);
	file = open(path, O_RDONLY | O_CLOEXEC);
	if (file >= 0) {
		length = read(file, text, size - 1);
		close(file);
	}
	length = length > 0 ? length : 0;
	text[length] = '\0';
	return length;
}

char *sysfs_read_whole(const char *format, ...)
{
	char path[PATH_MAX], *text = NULL;
	size_t size = 0;
	FILE *file;

	FORMAT_PATH(path, format);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) < 0) {
		free(text);
		text = must(strdup(""));
	}
	fclose(file);
	return text;
}

bool sysfs_read(char *text, size_t size, const char *format, ...)
{
	char path[PATH_MAX];
	size_t length, lead;
	bool read;

	FORMAT_PATH(path, format);
	read = sysfs_read_all(text, size, "%s", path);
	length = strcspn(text, "\n");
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

uint32_t sysfs_read_cell(const char *directory, const char *property)
{
	uint32_t cell[2] = {};

	sysfs_read_all((char *)cell, sizeof(cell), "%s/%s", directory,
		       property);
	return be32toh(cell[0]);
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
	/* As NVMe, mmc and SCSI name them. An eMMC has a "rev" too. */
	static const struct {
		const char *model, *firmware;
	} files[] = {
		{ "model", "firmware_rev" },
		{ "name", "fwrev" },
		{ "device/name", "device/fwrev" }, /* a boot partition */
		{ "model", "rev" },
	};

	disk->unconnected = !strncmp(disk->name, "nbd", 3) &&
			    !sysfs_exists(SYS_BLOCK "/%s/pid", disk->name);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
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
