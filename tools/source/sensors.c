// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/nvme_ioctl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/units.h"
#include "source/sensors.h"
#include "source/sysfs.h"

#define NVME_GET_LOG_PAGE 0x02
#define NVME_LOG_SMART 0x02

/* @path is the directory of these @files, or with none an NVMe controller. */
struct readings {
	char path[PATH_MAX];
	const char *const *files;
	bool valid;
	long long values[LOG_FIGURES];
};

/* Of the files, one that cannot be read gives 0; only the first must be there. */
static bool read_files(long long *values, const char *hwmon,
		       const char *const *files)
{
	for (size_t i = 0; files[i]; i++)
		if (!sysfs_read_number(&values[i], "%s/%s", hwmon, files[i]) &&
		    !i)
			return false;
	return true;
}

static bool read_smart(long long *values, const char *node)
{
	uint32_t log[128] = {};
	struct nvme_admin_cmd command = {
		.opcode = NVME_GET_LOG_PAGE,
		.nsid = UINT32_MAX,
		.addr = (uintptr_t)log,
		.data_len = sizeof(log),
		.cdw10 = (ARRAY_SIZE(log) - 1) << 16 | NVME_LOG_SMART,
	};
	int controller = open(node, O_RDONLY);
	int status = ioctl(controller, NVME_IOCTL_ADMIN_CMD, &command);

	close(controller);
	if (status)
		return false;
	/* By the byte at which the specification has each. */
	values[LOG_CRITICAL_WARNING] = ((uint8_t *)log)[0];
	values[LOG_USED_PERCENT] = ((uint8_t *)log)[5];
	values[LOG_MEDIA_ERRORS] = le32toh(log[160 / 4]);
	values[LOG_THROTTLINGS] =
		0LL + le32toh(log[216 / 4]) + le32toh(log[220 / 4]);
	values[LOG_THROTTLED_S] =
		0LL + le32toh(log[224 / 4]) + le32toh(log[228 / 4]);
	return true;
}

static void read_in_child(void *data)
{
	struct readings *readings = data;

	readings->valid = readings->files ?
				  read_files(readings->values, readings->path,
					     readings->files) :
				  read_smart(readings->values, readings->path);
}

static enum sensor_state ask(struct readings *readings, const char *path,
			     const char *const *files)
{
	COPY_TEXT(readings->path, path);
	readings->files = files;
	if (!deadline_call(path, PATIENCE_DRIVE_NS, read_in_child, readings,
			   sizeof(*readings)))
		return SENSOR_SILENT;
	return readings->valid ? SENSOR_READ : SENSOR_ABSENT;
}

void sensors_read_temperature(struct disk *disk)
{
	static const char *const files[] = { "temp1_input", "temp1_max",
					     "temp1_crit", NULL };
	struct temperature *temperature = &disk->temperature;
	struct readings readings = {};
	glob_t found;

	*temperature = (struct temperature){ .state = SENSOR_ABSENT };
	/* Where NVMe and drivetemp put theirs. */
	if (sysfs_glob(&found, SYS_BLOCK "/%s/device/{,hwmon/}hwmon[0-9]*",
		       disk->name))
		temperature->state = ask(&readings, found.gl_pathv[0], files);
	globfree(&found);
	if (temperature->state != SENSOR_READ)
		return;

	temperature->last_mc = (int32_t)readings.values[0];
	temperature->first_mc = temperature->last_mc;
	temperature->peak_mc = temperature->last_mc;
	/* An NVMe drive without a threshold reports 0 K. */
	if (readings.values[1] > 0)
		temperature->warning_mc = (int32_t)readings.values[1];
	if (readings.values[2] > 0)
		temperature->critical_mc = (int32_t)readings.values[2];
}

void sensors_read_log(struct disk *disk)
{
	struct readings readings = {};
	struct drive_log *log = &disk->log;
	char text[DISK_NAME_SIZE], *second;
	uint64_t tenths;

	/* In tenths of its life from 1, for each of two kinds of flash. */
	if (sysfs_read(text, sizeof(text), SYS_BLOCK "/%s/device/life_time",
		       disk->name)) {
		tenths = strtoul(text, &second, 16);
		tenths = max_u64(tenths, strtoul(second, NULL, 16));
		sysfs_read(text, sizeof(text),
			   SYS_BLOCK "/%s/device/pre_eol_info", disk->name);
		readings.values[LOG_PRE_EOL] = strtol(text, NULL, 16);
		readings.values[LOG_USED_PERCENT] =
			10 * (long long)excess(tenths, 1);
		readings.valid = tenths || readings.values[LOG_PRE_EOL];
	} else if (disk->temperature.state != SENSOR_SILENT &&
		   sysfs_exists(SYS_BLOCK "/%s/device/cntlid", disk->name) &&
		   sysfs_name(text, SYS_BLOCK "/%s/device", disk->name)) {
		ask(&readings, label("/dev/%s", text).text, NULL);
	}
	log->readings = readings.valid;
	memcpy(log->first, readings.values, sizeof(log->first));
	memcpy(log->last, readings.values, sizeof(log->last));
}

void sensors_read_supply(struct host *host)
{
	static const char *const files[] = { "in0_lcrit_alarm", NULL };
	struct readings readings = {};
	char name[32];
	glob_t found;
	char **hwmon;

	host->supply = SENSOR_ABSENT;
	sysfs_glob(&found, "/sys/class/hwmon/*");
	for_each(hwmon, found.gl_pathv, found.gl_pathc) {
		sysfs_read(name, sizeof(name), "%s/name", *hwmon);
		if (!strcmp(name, "rpi_volt"))
			host->supply = ask(&readings, *hwmon, files);
	}
	globfree(&found);
	host->undervoltage = readings.values[0];
}
