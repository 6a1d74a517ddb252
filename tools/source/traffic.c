// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "source/sysfs.h"
#include "source/traffic.h"

/* A disk that was at work for this part of the time may be why a thread waits. */
#define BUSY_PART 4

/* The columns of /proc/diskstats. */
enum column {
	MAJOR,
	MINOR,
	NAME,
	READS,
	READ_MS = 6,
	WRITES,
	WRITE_MS = 10,
	IN_FLIGHT,
	COLUMNS
};

struct device_counts {
	uint64_t columns[COLUMNS];
};

static void add_device(struct traffic *traffic, const uint64_t *now,
		       const uint64_t *before, uint64_t gap_ns)
{
	uint64_t done = excess(now[READS] + now[WRITES],
			       before[READS] + before[WRITES]);
	/* Times wrap at 32 bits. */
	uint64_t read_ms = (uint32_t)(now[READ_MS] - before[READ_MS]);
	uint64_t write_ms = (uint32_t)(now[WRITE_MS] - before[WRITE_MS]);
	uint64_t ns = (read_ms + write_ms) * NS_PER_MS;

	traffic->busy |= now[IN_FLIGHT] || ns > gap_ns / BUSY_PART;
	traffic->stalled |= now[IN_FLIGHT] && !done;
	if (!done)
		return;
	traffic->latency_ns = max_u64(traffic->latency_ns, ns / done);
	if (ns <= traffic->request_ns)
		return;
	traffic->request_ns = ns;
	traffic->write_part = (double)write_ms / (double)(read_ms + write_ms);
}

const struct traffic *traffic_read(struct traffic_meter *meter, uint64_t now_ns)
{
	struct device_counts now, *before;
	char *text, *rest, *line;
	size_t index = 0;

	if (meter->clock_ns == now_ns)
		return &meter->traffic;
	meter->traffic =
		(struct traffic){ .write_part = meter->traffic.write_part };
	text = sysfs_read_whole("/proc/diskstats");
	for (rest = text; (line = strsep(&rest, "\n")) && *line; index++) {
		for (size_t i = 0; i < COLUMNS; i++) {
			now.columns[i] = strtoull(line, &line, 10);
			if (i == NAME)
				line = strchrnul(line + strspn(line, " "), ' ');
		}
		if (index == meter->count)
			*APPEND(meter->devices, meter->count) = now;
		before = &meter->devices[index];
		/* One that came or went has moved the lines below it. */
		if (memcmp(before, &now, NAME * sizeof(*now.columns)) != 0)
			*before = now;
		add_device(&meter->traffic, now.columns, before->columns,
			   now_ns - meter->clock_ns);
		*before = now;
	}
	free(text);
	meter->clock_ns = now_ns;
	return &meter->traffic;
}

void traffic_meter_free(struct traffic_meter *meter)
{
	free(meter->devices);
}
