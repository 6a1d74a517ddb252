/* SPDX-License-Identifier: GPL-2.0-only */
/* Say why the module is not loaded, and what to do. Returns EXIT_UNABLE. */
#ifndef BLKLAT_SOURCE_MISSING_H
#define BLKLAT_SOURCE_MISSING_H

int explain_missing_module(void);

#endif
