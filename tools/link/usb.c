// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rules and the words for a USB disk. The path is judged as a whole: a
 * USB 3 hub carries a USB 2 disk on its USB 2 half, and is not slow for that.
 */
#include <string.h>

#include "link/board.h"
#include "link/transport.h"
#include "uapi/blklat.h"

#define USB3_USABLE_PERCENT 90

static const struct link_field usb_hop_fields[] = {
	ONE(TEXT, usb_hop, address, USB_HOP_ADDRESS),
	ONE(NUMBER, usb_hop, vendor, USB_HOP_VENDOR),
	ONE(NUMBER, usb_hop, product, USB_HOP_PRODUCT),
	ONE(NUMBER, usb_hop, kbps, USB_HOP_KBPS),
	ONE(NUMBER, usb_hop, max_kbps, USB_HOP_MAX_KBPS),
	{ NULL },
};

static const struct link_field usb_fields[] = {
	ONE(TEXT, usb_link, host, USB_HOST),
	ONE(NUMBER, usb_link, host_max_kbps, USB_HOST_MAX_KBPS),
	ONE(NUMBER, usb_link, machine_max_kbps, USB_MACHINE_MAX_KBPS),
	ONE(FLAG, usb_link, host_lacks_uas, USB_HOST_LACKS_UAS),
	ONE(TEXT, usb_link, driver, USB_DRIVER),
	ONE(FLAG, usb_link, offers_uas, USB_OFFERS_UAS),
	ONE(FLAG, usb_link, gone, USB_GONE),
	MANY(NEST, usb_link, hops, USB_HOP, .members = usb_hop_fields,
	     COUNTED_BY(usb_link, nr_hops)),
	{ NULL },
};

static uint64_t wire_rate(uint32_t kbps)
{
	uint64_t line = kbps * 1000ULL / 8;

	if (kbps >= 2 * USB3_KBPS)
		return line * 128 / 132;
	if (kbps >= USB3_KBPS)
		return line * 8 / 10;
	return line;
}

static uint64_t data_rate(uint32_t kbps)
{
	if (kbps >= USB3_KBPS)
		return wire_rate(kbps) * USB3_USABLE_PERCENT / 100;
	/* USB 2 is half duplex, and its host polls for every packet. */
	return wire_rate(kbps) * 2 / 3;
}

static const struct usb_hop *drive_of(const struct usb_link *usb)
{
	return &usb->hops[usb->nr_hops - 1];
}

static int slowest_hop(const struct usb_link *usb)
{
	unsigned int slowest = 0;

	for (unsigned int i = 0; i < usb->nr_hops; i++)
		if (usb->hops[i].kbps < usb->hops[slowest].kbps)
			slowest = i;
	return (int)slowest;
}

/* The two halves of one socket can lie on different controllers. */
static uint32_t best_port_kbps(const struct usb_link *usb)
{
	return max_u64(usb->host_max_kbps, usb->machine_max_kbps);
}

/* The best speed that host, hubs and drive all allow, of those that say. */
static uint32_t common_kbps(const struct usb_link *usb)
{
	uint32_t least = best_port_kbps(usb);

	for (unsigned int i = 0; i < usb->nr_hops; i++)
		least = least_known(least, usb->hops[i].max_kbps);
	return least;
}

static int limiting_hub(const struct usb_link *usb, uint32_t kbps)
{
	for (unsigned int i = 0; i + 1 < usb->nr_hops; i++)
		if (usb->hops[i].max_kbps && usb->hops[i].max_kbps <= kbps)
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
	int hop = slowest_hop(usb);
	uint32_t kbps = usb->nr_hops && !usb->gone ? usb->hops[hop].kbps : 0;
	int hub = limiting_hub(usb, kbps);
	uint32_t drive_best;

	verdict->speed = verdict->signalling = kbps;
	verdict->mode_on = !strcmp(usb->driver, "uas");
	if (usb->gone)
		verdict_set(verdict, CAUSE_UNREACHABLE, -1);
	if (!kbps)
		return;

	drive_best = drive_of(usb)->max_kbps;
	verdict->hop = hop;
	verdict->wire_bytes_per_s = wire_rate(kbps);
	verdict->data_bytes_per_s = data_rate(kbps);

	if (drive_best && usb->host_max_kbps && kbps < common_kbps(usb))
		verdict_set(verdict, CAUSE_TRAINING, hop);
	else if (uas_unused(usb) && !usb->host_lacks_uas)
		verdict_set(verdict, CAUSE_CONFIG, hop);
	else if (drive_best && kbps >= drive_best)
		verdict_set(verdict, CAUSE_DRIVE, hop);
	else if (usb->host_max_kbps && kbps >= best_port_kbps(usb))
		verdict_set(verdict, CAUSE_PORT, hop);
	else if (hub >= 0)
		verdict_set(verdict, CAUSE_SWITCH, hub);
	else
		verdict_set(verdict, CAUSE_NO_LINK_INFO, hop);
}

static struct label speed(uint32_t kbps)
{
	if (kbps >= 1000000)
		return label("%.4g Gb/s", kbps / 1e6);
	return label(kbps ? "%.4g Mb/s" : "unknown", kbps / 1e3);
}

static unsigned int version_of(uint32_t kbps)
{
	if (kbps >= USB3_KBPS)
		return 3;
	return kbps >= USB2_KBPS ? 2 : 1;
}

static void add_label(const struct sheet *sheet, bool detailed)
{
	uint32_t kbps = sheet->verdict.speed;

	put(sheet, kbps ? "USB %s" : "USB", speed(kbps).text);
	if (kbps && detailed)
		put(sheet, " (USB %u)", version_of(kbps));
}

static void say_training(const struct sheet *sheet, const struct usb_link *usb)
{
	uint32_t kbps = sheet->verdict.speed, best = common_kbps(usb);

	if (version_of(kbps) < version_of(best))
		tell(sheet, "This is a USB %u device on a USB %u connection.",
		     version_of(best), version_of(kbps));
	else
		tell(sheet, "The drive and the machine's best port can do %s.",
		     speed(best).text);
	if (best > usb->host_max_kbps)
		tell(sheet,
		     "Only another controller has a port that fast, and it may serve this very socket.");
	tell(sheet, "Try another port or cable.");
}

static void say_no_info(const struct sheet *sheet, const struct usb_link *usb)
{
	uint32_t kbps = sheet->verdict.speed;

	if (!kbps) {
		tell(sheet, "The kernel gives no speed for this device.");
		return;
	}
	tell(sheet,
	     "This is USB %u: %s on the wire, about %s in practice. The %s does not say whether it can do more.",
	     version_of(kbps), ceiling_rate(wire_rate(kbps)).text,
	     ceiling_rate(data_rate(kbps)).text,
	     drive_of(usb)->max_kbps ? "host" : "device");
}

static void remedy(const struct sheet *sheet)
{
	const struct usb_link *usb = &sheet->link->usb;
	uint32_t kbps = sheet->verdict.speed;

	switch (sheet->verdict.cause) {
	case CAUSE_DRIVE:
		tell(sheet, "The drive itself stops at %s.", speed(kbps).text);
		break;
	case CAUSE_PORT:
		tell(sheet, "%s is the best this host can do.",
		     speed(kbps).text);
		break;
	case CAUSE_SWITCH:
		tell(sheet,
		     "The hub stops at %s, which all devices behind it share.",
		     speed(kbps).text);
		if (drive_of(usb)->max_kbps > kbps)
			tell(sheet,
			     "The drive can do more: try a port that is not behind that hub.");
		break;
	case CAUSE_CONFIG:
		tell(sheet,
		     "The drive offers UAS but %s drives it, so one command runs at a time. A quirk, the kernel's own or usb-storage.quirks, may be working around a faulty bridge: see dmesg, and back up before you remove one.",
		     usb->driver);
		if (sheet->link->sysfs_only)
			tell(sheet,
			     "Or the host cannot do UAS, which sysfs does not say.");
		break;
	case CAUSE_TRAINING:
		say_training(sheet, usb);
		break;
	case CAUSE_UNREACHABLE:
		tell(sheet,
		     "The drive no longer answers: it was unplugged, or lost its connection or its power.");
		break;
	case CAUSE_RETRAINS:
		tell(sheet, "Check its cable and its power supply.");
		break;
	default:
		say_no_info(sheet, usb);
	}
	if (sheet->verdict.verdict == VERDICT_OK && uas_unused(usb))
		tell(sheet,
		     "The drive offers UAS, but this host cannot use it.");
}

static void print_usb(const struct sheet *sheet)
{
	const struct usb_link *usb = &sheet->link->usb;

	put(sheet, "%s  best port %s", usb->host,
	    speed(usb->host_max_kbps).text);
	if (best_port_kbps(usb) > usb->host_max_kbps)
		item(sheet, "another host has %s",
		     speed(best_port_kbps(usb)).text);
	sheet_row(sheet, "host");

	for (unsigned int i = 0; i < usb->nr_hops; i++) {
		const struct usb_hop *hop = &usb->hops[i];

		put(sheet, "%s  %04x:%04x, speed %s, best %s", hop->address,
		    hop->vendor, hop->product, speed(hop->kbps).text,
		    speed(hop->max_kbps).text);
		sheet_add_sharing(sheet, hop->address);
		sheet_row(sheet, hop == drive_of(usb) ? "drive" : "hub");
	}

	put(sheet, "%s", usb->driver);
	if (!usb->offers_uas)
		item(sheet, "as the drive does not offer UAS");
	sheet_row(sheet, "driver");
}

static json_t *hop_json(const struct sheet *sheet, const struct usb_hop *hop)
{
	json_t *object = json_object();

	json_set(object, "address", json_text(hop->address));
	json_set(object, "id",
		 json_sprintf("%04x:%04x", hop->vendor, hop->product));
	json_set(object, "bits_per_s", json_known(hop->kbps * 1000ULL));
	json_set(object, "max_bits_per_s", json_known(hop->max_kbps * 1000ULL));
	json_set(object, "shared_with", sharing_json(sheet, hop->address));
	return object;
}

static void add_json(const struct sheet *sheet, json_t *object)
{
	const struct usb_link *usb = &sheet->link->usb;
	json_t *hops = json_array();

	for (unsigned int i = 0; i < usb->nr_hops; i++)
		json_append(hops, hop_json(sheet, &usb->hops[i]));
	json_set(object, "host_max_bits_per_s",
		 json_known(usb->host_max_kbps * 1000ULL));
	json_set(object, "machine_max_bits_per_s",
		 json_known(usb->machine_max_kbps * 1000ULL));
	json_set(object, "driver", json_text(usb->driver));
	json_set(object, "offers_uas", json_boolean(usb->offers_uas));
	json_set(object, "hops", hops);
}

static bool parse(struct expectation *expect)
{
	static const struct {
		const char *word;
		uint32_t kbps;
	} words[] = {
		{ "usb2", USB2_KBPS },	     { "usb3", USB3_KBPS },
		{ "480Mb/s", USB2_KBPS },    { "5Gb/s", USB3_KBPS },
		{ "10Gb/s", 2 * USB3_KBPS }, { "20Gb/s", 4 * USB3_KBPS },
	};

	expect->kind = "USB";
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(expect->word, words[i].word))
			expect->speed = words[i].kbps;
	return expect->speed;
}

static void find_experiment(const struct link *link,
			    const struct complaint *complaint,
			    struct experiment *experiment)
{
	const struct usb_link *usb = &link->usb;
	struct label quirk;

	if (!usb->nr_hops || strcmp(usb->driver, "uas") != 0 ||
	    (complaint->kind != COMPLAINT_HANGS &&
	     complaint->kind != COMPLAINT_RETRIES))
		return;

	quirk = label("%04x:%04x:u", drive_of(usb)->vendor,
		      drive_of(usb)->product);
	words_say(
		&experiment->what,
		"Some USB bridges fail under UAS. As an experiment, do without it: add usb-storage.quirks=%s to %s, and reboot. That is slower, so remove it if nothing changes.",
		quirk.text, kernel_command_line(complaint->machine));
	words_say(
		&experiment->more,
		"If usb-storage.quirks is there already, add %s to it after a comma.",
		quirk.text);
}

const struct transport usb_transport = {
	.name = "usb",
	.facts = { ONE(NEST, link, usb, LINK_USB, .members = usb_fields) },
	.hub = "hub",
	.modes = { "usb-storage", "uas" },
	.state = "%g Mb/s",
	.state_kts = 1e3,
	.long_stall_ms = BLKLAT_LONG_MS,
	.judge = judge,
	.label = add_label,
	.remedy = remedy,
	.print = print_usb,
	.json = add_json,
	.parse = parse,
	.find_experiment = find_experiment,
};
