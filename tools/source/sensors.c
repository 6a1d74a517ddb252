// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <fcntl.h>
#include <linux/nvme_ioctl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/units.h"
#include "source/sensors.h"
#include "source/sysfs.h"

#define TIME_LIMIT_MS 2000
#define NVME_GET_LOG_PAGE 0x02
#define NVME_LOG_SMART 0x02

struct readings {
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

	if (ioctl(open(node, O_RDONLY), NVME_IOCTL_ADMIN_CMD, &command))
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

static void answer_parent(int pipe, const char *path, const char *const *files)
{
	struct readings readings = {};

	/* A child that hangs must not keep our caller's pipes open. */
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	close(STDERR_FILENO);

	readings.valid = files ? read_files(readings.values, path, files) :
				 read_smart(readings.values, path);
	_exit(write(pipe, &readings, sizeof(readings)) < 0);
}

/* @path is the directory of these @files, or with none an NVMe controller. */
static enum sensor_state read_in_child(struct readings *readings,
				       const char *path,
				       const char *const *files)
{
	struct pollfd answer = { .events = POLLIN };
	bool answered;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return SENSOR_UNREAD;
	child = fork();
	if (!child)
		answer_parent(ends[1], path, files);
	close(ends[1]);

	answer.fd = ends[0];
	answered = poll(&answer, 1, TIME_LIMIT_MS) == 1 &&
		   read(ends[0], readings, sizeof(*readings)) ==
			   sizeof(*readings);
	close(ends[0]);
	if (child < 0)
		return SENSOR_UNREAD;

	/* One that sleeps in the driver cannot die yet, so it is not awaited. */
	kill(child, SIGKILL);
	waitpid(child, NULL, answered ? 0 : WNOHANG);
	if (!answered)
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
		temperature->state =
			read_in_child(&readings, found.gl_pathv[0], files);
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
		read_in_child(&readings, label("/dev/%s", text).text, NULL);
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
			host->supply = read_in_child(&readings, *hwmon, files);
	}
	globfree(&found);
	host->undervoltage = readings.values[0];
}
