/* SPDX-License-Identifier: GPL-2.0-only */
/* The facts of a USB disk. */
#ifndef BLKLAT_LINK_USB_H
#define BLKLAT_LINK_USB_H

#include "link/fields.h"

#define USB2_KBPS 480000
#define USB3_KBPS 5000000

struct usb_hop {
	char address[LINK_NAME_SIZE];
	uint32_t vendor;
	uint32_t product;
	uint32_t kbps;
	uint32_t max_kbps;
};

struct usb_link {
	char host[LINK_NAME_SIZE];
	char driver[LINK_NAME_SIZE];
	bool host_lacks_uas;
	bool offers_uas;
	bool gone;
	uint32_t host_max_kbps;
	uint32_t machine_max_kbps;
	uint32_t nr_hops;
	struct usb_hop hops[BLKLAT_LINK_MAX_HOPS];
};

#endif
