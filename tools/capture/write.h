/* SPDX-License-Identifier: GPL-2.0-only */
/* Windows as the lines of a capture. docs/captures.md specifies them. */
#ifndef BLKLAT_CAPTURE_WRITE_H
#define BLKLAT_CAPTURE_WRITE_H

#include <jansson.h>

#include "model/snapshot.h"

/**
 * struct capture_writer - what the lines so far have told, to leave it out
 * @named: the user named the disks, so even those switched off are recorded
 * @host: the latest facts of the machine
 * @disks: those of each disk that is there, by its name
 * @clock_ns: the latest window's end
 */
struct capture_writer {
	bool named;
	json_t *host;
	json_t *disks;
	uint64_t clock_ns;
};

/* Each returns a line with its newline, to free. The first sets up @writer. */
char *capture_header(struct capture_writer *writer,
		     const struct snapshot *reading, uint64_t interval_ns,
		     bool named);
char *capture_line(struct capture_writer *writer,
		   const struct snapshot *window);
/* Whether a reader will take @line, the latest, and all the disks so far. */
bool capture_holds(const struct capture_writer *writer, const char *line);
void capture_writer_free(struct capture_writer *writer);
json_t *owner_entries(const struct owners *owners);

#endif
