/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_VERSION_H
#define BLKLAT_VERSION_H

#define BLKLAT_VERSION "1.2.0"

#endif
