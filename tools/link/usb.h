/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BLKLAT_LINK_USB_H
#define BLKLAT_LINK_USB_H

#include "link/link.h"

#define USB2_KBPS 480000
#define USB3_KBPS 5000000

struct words;

/* The slowest hop's speed, or 0 if any is unknown. */
uint32_t usb_path_kbps(const struct usb_link *usb);
/* "480 Mb/s" or "5 Gb/s". */
void usb_add_speed(struct words *words, uint32_t kbps);

#endif
