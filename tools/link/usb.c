// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rules and the words for a USB disk. The path is judged as a whole: a
 * USB 3 hub carries a USB 2 disk on its USB 2 half, and is not slow for that.
 */
#include <string.h>

#include "link/ceiling.h"
#include "link/transport.h"
#include "link/usb.h"

static const struct usb_hop *drive_of(const struct usb_link *usb)
{
	return &usb->hops[usb->nr_hops - 1];
}

uint32_t usb_path_kbps(const struct usb_link *usb)
{
	uint32_t least = UINT32_MAX;

	for (unsigned int i = 0; i < usb->nr_hops; i++)
		if (usb->hops[i].kbps < least)
			least = usb->hops[i].kbps;
	return usb->nr_hops && !usb->gone ? least : 0;
}

/* The best speed that host, hubs and drive all allow, of those that say. */
static uint32_t common_kbps(const struct usb_link *usb)
{
	uint32_t least = usb->host_max_kbps;

	for (unsigned int i = 0; i < usb->nr_hops; i++)
		least = least_known(least, usb->hops[i].max_kbps);
	return least;
}

static int slowest_hop(const struct usb_link *usb)
{
	int hop = 0;

	while (usb->hops[hop].kbps != usb_path_kbps(usb))
		hop++;
	return hop;
}

static int limiting_hub(const struct usb_link *usb)
{
	for (unsigned int i = 0; i + 1 < usb->nr_hops; i++)
		if (usb->hops[i].max_kbps &&
		    usb->hops[i].max_kbps <= usb_path_kbps(usb))
			return (int)i;
	return -1;
}

static bool uas_unused(const struct usb_link *usb)
{
	return usb->offers_uas && strcmp(usb->driver, "uas") != 0;
}

static void judge(const struct link *link, struct verdict *verdict)
{
	const struct usb_link *usb = &link->usb;
	uint32_t kbps = usb_path_kbps(usb);
	uint32_t drive_best;
	int hop;

	if (usb->gone)
		verdict_set(verdict, VERDICT_DOWN, CAUSE_UNREACHABLE, -1);
	if (!kbps)
		return;

	hop = slowest_hop(usb);
	drive_best = drive_of(usb)->max_kbps;
	verdict->hop = hop;
	verdict->wire_bytes_per_s = usb_wire_rate(kbps);
	verdict->data_bytes_per_s = usb_data_rate(kbps);

	if (drive_best && usb->host_max_kbps && kbps < common_kbps(usb))
		verdict_set(verdict, VERDICT_DEGRADED, CAUSE_TRAINING, hop);
	else if (uas_unused(usb) && !usb->host_lacks_uas)
		verdict_set(verdict, VERDICT_LIMITED, CAUSE_CONFIG, hop);
	else if (drive_best && kbps >= drive_best)
		verdict_set(verdict, VERDICT_OK, CAUSE_DRIVE, hop);
	else if (usb->host_max_kbps && kbps >= usb->host_max_kbps)
		verdict_set(verdict, VERDICT_OK, CAUSE_PORT, hop);
	else if (limiting_hub(usb) >= 0)
		verdict_set(verdict, VERDICT_OK, CAUSE_SWITCH,
			    limiting_hub(usb));
	else
		verdict_set(verdict, VERDICT_UNKNOWN, CAUSE_NO_LINK_INFO, hop);
}

void usb_add_speed(struct words *words, uint32_t kbps)
{
	if (kbps >= 1000000)
		words_add(words, "%.4g Gb/s", kbps / 1e6);
	else
		words_add(words, "%.4g Mb/s", kbps / 1e3);
}

static unsigned int version_of(uint32_t kbps)
{
	if (kbps >= USB3_KBPS)
		return 3;
	return kbps >= USB2_KBPS ? 2 : 1;
}

static void add_label(struct words *words, const struct link *link,
		      const struct verdict *verdict)
{
	(void)verdict;
	words_add(words, "USB");
	if (usb_path_kbps(&link->usb)) {
		words_add(words, " ");
		usb_add_speed(words, usb_path_kbps(&link->usb));
	}
}

static void detail(struct words *words, const struct link *link,
		   const struct verdict *verdict)
{
	if (verdict->wire_bytes_per_s)
		words_add(words, " (USB %u)",
			  version_of(usb_path_kbps(&link->usb)));
}

static void say_speed(struct words *words, const char *before, uint32_t kbps,
		      const char *after)
{
	words_say(words, "%s", before);
	usb_add_speed(words, kbps);
	words_add(words, "%s", after);
}

static void say_training(struct words *words, const struct usb_link *usb)
{
	uint32_t kbps = usb_path_kbps(usb), best = common_kbps(usb);

	if (version_of(kbps) < version_of(best))
		words_say(words,
			  "This is a USB %u device on a USB %u connection.",
			  version_of(best), version_of(kbps));
	else
		say_speed(words, "The drive and the host's best port can do ",
			  best, ".");
	words_say(words,
		  "Try another port or cable, or turn a USB-C plug over.");
}

static void say_no_info(struct words *words, const struct usb_link *usb)
{
	uint32_t kbps = usb_path_kbps(usb);

	if (!kbps) {
		words_say(words, "The kernel gives no speed for this device.");
		return;
	}
	words_say(words, "This is USB %u: ", version_of(kbps));
	words_add(words, "%s", ceiling_rate(usb_wire_rate(kbps)).text);
	words_add(words, " on the wire, about ");
	words_add(words, "%s", ceiling_rate(usb_data_rate(kbps)).text);
	words_add(words,
		  " in practice. The %s does not say whether it can do more.",
		  drive_of(usb)->max_kbps ? "host" : "device");
}

static void remedy(struct words *words, const struct link *link,
		   const struct verdict *verdict)
{
	const struct usb_link *usb = &link->usb;
	uint32_t kbps = usb_path_kbps(usb);

	switch (verdict->cause) {
	case CAUSE_DRIVE:
		say_speed(words, "The drive itself stops at ", kbps, ".");
		break;
	case CAUSE_PORT:
		say_speed(words, "", kbps, " is the best this host can do.");
		break;
	case CAUSE_SWITCH:
		say_speed(
			words, "The hub stops at ", kbps,
			", which all devices behind it share. Try the drive without it.");
		break;
	case CAUSE_CONFIG:
		words_say(
			words,
			"The drive offers UAS but %s drives it, so one command runs at a time. A quirk, the kernel's own or usb-storage.quirks, may be working around a faulty bridge: see dmesg, and back up before you remove one.",
			usb->driver);
		break;
	case CAUSE_TRAINING:
		say_training(words, usb);
		break;
	case CAUSE_UNREACHABLE:
		words_say(words, "The drive no longer answers.");
		/* fall through */
	case CAUSE_RETRAINS:
		words_say(words, "Check its cable and its power supply.");
		break;
	default:
		say_no_info(words, usb);
	}
	if (verdict->verdict == VERDICT_OK && uas_unused(usb))
		words_say(words,
			  "The drive offers UAS, but this host cannot use it.");
}

const struct link_transport usb_transport = {
	.name = "usb",
	.judge = judge,
	.label = add_label,
	.detail = detail,
	.remedy = remedy,
	.hub = "hub",
};
