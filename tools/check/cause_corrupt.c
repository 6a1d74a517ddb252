// SPDX-License-Identifier: GPL-2.0-only
/* A scratch file did not give back what was written to it. */
#include <inttypes.h>

#include "check/cause.h"

enum answer judge_read_back(const struct exam *exam,
			    const struct episode *run __maybe_unused,
			    struct evidence *evidence)
{
	const struct read_back *back = &exam->disk->load.read_back;

	if (!back->wrong_bytes)
		return NO;
	cite(evidence,
	     "Of %s that was written and read back, %s was wrong, with no error reported. The first bad block was at byte %" PRIu64
	     " of the scratch file",
	     binary_size(back->bytes).text, binary_size(back->wrong_bytes).text,
	     back->first_offset);
	if (back->first_sector)
		cite(evidence, ", sector %" PRIu64 " of its file system",
		     back->first_sector);
	cite(evidence, ".");
	if (back->misplaced_bytes) {
		cite(evidence,
		     " %s held another of the file's blocks, or an older one.",
		     binary_size(back->misplaced_bytes).text);
		advise(evidence,
		       "A drive that is smaller than it claims does that, and f3 tests for it.");
	}
	suggest(evidence,
		"Do not trust it with data, and check your backups. The drive, its link, a volume or the RAM can each do this: test it on another port or machine to tell which.");
	return SURE;
}
