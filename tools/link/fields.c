// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "link/fields.h"

#define MEMBER(owner, member) (((struct owner *)0)->member)
#define PLACE(kind, owner, member, attribute)                           \
	.key = #member, .attr = (attribute), .type = LINK_FIELD_##kind, \
	.offset = offsetof(struct owner, member)

#define ONE(kind, owner, member, attribute, ...) \
	{ PLACE(kind, owner, member, attribute), \
	  .size = sizeof(MEMBER(owner, member)), __VA_ARGS__ }
#define MANY(kind, owner, member, attribute, ...)       \
	{ PLACE(kind, owner, member, attribute),        \
	  .size = sizeof(MEMBER(owner, member)[0]),     \
	  .capacity = sizeof(MEMBER(owner, member)) /   \
		      sizeof(MEMBER(owner, member)[0]), \
	  __VA_ARGS__ }

const char *const pcie_kind_names[] = { "none", "root", "switch", "drive",
					NULL };
const char *const pcie_state_names[] = { "unread", "read", "asleep", "gone",
					 NULL };
static const char *const type_names[] = { "none", "pcie", "mmc", "usb", NULL };
const char *const mmc_mode_keys[] = {
	"unknown", "legacy", "hs",    "sdr12", "sdr25", "sdr50",
	"ddr50",   "sdr104", "ddr52", "hs200", "hs400", NULL,
};

static const struct link_field error_fields[] = {
	ONE(NUMBER, link_errors, corrected, 0),
	ONE(NUMBER, link_errors, uncorrected, 0),
	MANY(NUMBER, link_errors, kinds, 0),
	{ NULL },
};

static const struct link_field end_fields[] = {
	ONE(TEXT, pcie_end, address, BLKLAT_A_PCIE_END_ADDRESS),
	ONE(ENUM, pcie_end, kind, BLKLAT_A_PCIE_END_KIND,
	    .names = pcie_kind_names),
	ONE(ENUM, pcie_end, state, BLKLAT_A_PCIE_END_STATE,
	    .names = pcie_state_names),
	ONE(FLAG, pcie_end, external, BLKLAT_A_PCIE_END_EXTERNAL),
	ONE(NUMBER, pcie_end, devctl, BLKLAT_A_PCIE_END_DEVCTL),
	ONE(NUMBER, pcie_end, lnkcap, BLKLAT_A_PCIE_END_LNKCAP),
	ONE(NUMBER, pcie_end, lnkctl, BLKLAT_A_PCIE_END_LNKCTL),
	ONE(NUMBER, pcie_end, lnksta, BLKLAT_A_PCIE_END_LNKSTA),
	ONE(NUMBER, pcie_end, lnkcap2, BLKLAT_A_PCIE_END_LNKCAP2),
	ONE(NUMBER, pcie_end, lnkctl2, BLKLAT_A_PCIE_END_LNKCTL2),
	ONE(NUMBER, pcie_end, lnksta2, BLKLAT_A_PCIE_END_LNKSTA2),
	ONE(FLAG, pcie_end, aer, BLKLAT_A_PCIE_END_AER),
	ONE(NUMBER, pcie_end, aer_cor_status, BLKLAT_A_PCIE_END_AER_COR_STATUS),
	ONE(NUMBER, pcie_end, aer_uncor_status,
	    BLKLAT_A_PCIE_END_AER_UNCOR_STATUS),
	ONE(NUMBER, pcie_end, aer_root_command,
	    BLKLAT_A_PCIE_END_AER_ROOT_COMMAND),
	{ NULL },
};

static const struct link_field pcie_hop_fields[] = {
	ONE(NEST, pcie_hop, above, BLKLAT_A_PCIE_HOP_ABOVE,
	    .members = end_fields),
	ONE(NEST, pcie_hop, below, BLKLAT_A_PCIE_HOP_BELOW,
	    .members = end_fields),
	ONE(FLAG, pcie_hop, counted, 0),
	ONE(NEST, pcie_hop, errors, 0, .members = error_fields),
	ONE(NEST, pcie_hop, rise, 0, .members = error_fields),
	{ NULL },
};

static const struct link_field pcie_fields[] = {
	ONE(TEXT, pcie_link, dt_compatible, BLKLAT_A_PCIE_DT_COMPATIBLE),
	ONE(NUMBER, pcie_link, dt_max_link_speed,
	    BLKLAT_A_PCIE_DT_MAX_LINK_SPEED),
	MANY(NEST, pcie_link, hops, BLKLAT_A_PCIE_HOP,
	     .members = pcie_hop_fields,
	     .count_offset = offsetof(struct pcie_link, nr_hops)),
	{ NULL },
};

static const struct link_field mmc_fields[] = {
	ONE(TEXT, mmc_link, host, BLKLAT_A_MMC_HOST),
	ONE(FLAG, mmc_link, emmc, BLKLAT_A_MMC_EMMC),
	ONE(FLAG, mmc_link, asleep, BLKLAT_A_MMC_ASLEEP),
	ONE(ENUM, mmc_link, mode, BLKLAT_A_MMC_MODE, .names = mmc_mode_keys),
	ONE(NUMBER, mmc_link, width, BLKLAT_A_MMC_WIDTH),
	ONE(NUMBER, mmc_link, signal_mv, BLKLAT_A_MMC_SIGNAL_MV),
	ONE(NUMBER, mmc_link, clock_hz, BLKLAT_A_MMC_CLOCK_HZ),
	ONE(NUMBER, mmc_link, actual_clock_hz, BLKLAT_A_MMC_ACTUAL_CLOCK_HZ),
	ONE(NUMBER, mmc_link, host_modes, BLKLAT_A_MMC_HOST_MODES),
	ONE(NUMBER, mmc_link, host_width, BLKLAT_A_MMC_HOST_WIDTH),
	ONE(NUMBER, mmc_link, card_modes, BLKLAT_A_MMC_CARD_MODES),
	ONE(NUMBER, mmc_link, card_width, BLKLAT_A_MMC_CARD_WIDTH),
	ONE(FLAG, mmc_link, card_may_hide_modes,
	    BLKLAT_A_MMC_CARD_MAY_HIDE_MODES),
	ONE(FLAG, mmc_link, command_queue, BLKLAT_A_MMC_COMMAND_QUEUE),
	{ NULL },
};

static const struct link_field usb_hop_fields[] = {
	ONE(TEXT, usb_hop, address, BLKLAT_A_USB_HOP_ADDRESS),
	ONE(NUMBER, usb_hop, vendor, BLKLAT_A_USB_HOP_VENDOR),
	ONE(NUMBER, usb_hop, product, BLKLAT_A_USB_HOP_PRODUCT),
	ONE(NUMBER, usb_hop, kbps, BLKLAT_A_USB_HOP_KBPS),
	ONE(NUMBER, usb_hop, max_kbps, BLKLAT_A_USB_HOP_MAX_KBPS),
	{ NULL },
};

static const struct link_field usb_fields[] = {
	ONE(TEXT, usb_link, host, BLKLAT_A_USB_HOST),
	ONE(NUMBER, usb_link, host_max_kbps, BLKLAT_A_USB_HOST_MAX_KBPS),
	ONE(FLAG, usb_link, host_lacks_uas, BLKLAT_A_USB_HOST_LACKS_UAS),
	ONE(TEXT, usb_link, driver, BLKLAT_A_USB_DRIVER),
	ONE(FLAG, usb_link, offers_uas, BLKLAT_A_USB_OFFERS_UAS),
	ONE(FLAG, usb_link, gone, BLKLAT_A_USB_GONE),
	MANY(NEST, usb_link, hops, BLKLAT_A_USB_HOP, .members = usb_hop_fields,
	     .count_offset = offsetof(struct usb_link, nr_hops)),
	{ NULL },
};

const struct link_field link_fields[] = {
	ONE(ENUM, link, type, BLKLAT_A_LINK_TYPE, .names = type_names),
	ONE(NUMBER, link, window_ns, 0),
	ONE(NUMBER, link, changes, BLKLAT_A_LINK_CHANGES),
	MANY(NUMBER, link, change_ages_ns, BLKLAT_A_LINK_CHANGE_AGE_NS,
	     .count_offset = offsetof(struct link, nr_change_ages)),
	ONE(NEST, link, pcie, BLKLAT_A_LINK_PCIE, .members = pcie_fields,
	    .only = LINK_PCIE),
	ONE(NEST, link, mmc, BLKLAT_A_LINK_MMC, .members = mmc_fields,
	    .only = LINK_MMC),
	ONE(NEST, link, usb, BLKLAT_A_LINK_USB, .members = usb_fields,
	    .only = LINK_USB),
	{ NULL },
};

void *link_field_at(const struct link_field *field, const void *base,
		    uint32_t index)
{
	return (char *)base + field->offset + index * field->size;
}

uint32_t link_field_count(const struct link_field *field, const void *base)
{
	if (field->count_offset)
		return *(const uint32_t *)((const char *)base +
					   field->count_offset);
	return field->capacity ?: 1;
}

void link_field_set_count(const struct link_field *field, void *base,
			  uint32_t count)
{
	if (field->count_offset)
		*(uint32_t *)((char *)base + field->count_offset) = count;
}

uint64_t link_field_get(const struct link_field *field, const void *at)
{
	if (field->type == LINK_FIELD_FLAG)
		return *(const bool *)at;
	if (field->size == sizeof(uint64_t))
		return *(const uint64_t *)at;
	return *(const uint32_t *)at;
}

static bool is_named(const char *const *names, uint64_t value)
{
	while (*names && value--)
		names++;
	return *names;
}

bool link_field_set(const struct link_field *field, void *at, uint64_t value)
{
	if (field->type == LINK_FIELD_ENUM && !is_named(field->names, value))
		return false;
	if (field->type == LINK_FIELD_FLAG)
		*(bool *)at = value;
	else if (field->size == sizeof(uint64_t))
		*(uint64_t *)at = value;
	else if (value <= UINT32_MAX)
		*(uint32_t *)at = value;
	else
		return false;
	return true;
}

void link_field_set_text(const struct link_field *field, char *at,
			 const char *text, size_t length)
{
	memset(at, 0, field->size);
	for (size_t i = 0; i < length && i + 1 < field->size && text[i]; i++)
		at[i] = (char)(text[i] >= ' ' && text[i] <= '~' ? text[i] :
								  '?');
}
