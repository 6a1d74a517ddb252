// SPDX-License-Identifier: GPL-2.0-only
/*
 * The PCIe path to an NVMe drive, from its registers: the kernel's cached
 * speeds go stale.
 *
 * A config read crosses every link above its device. That wakes them from L1,
 * and on a Raspberry Pi aborts the CPU if one is down. So every walk starts at
 * the root and stops at the first link that is not known to be up. In the
 * background it reads only the root port, and switch ports while requests
 * flow; the drive is read only on request, and once a second for each disk.
 */
#include <linux/bitfield.h>
#include <linux/of.h>
#include <linux/pci.h>
#include <linux/property.h>
#include <linux/slab.h>

#include "disk.h"
#include "link_bus.h"

#ifdef CONFIG_PCI

#define REREAD_NS NSEC_PER_SEC
/* A request can be on its way up as the link goes. */
#define LAST_COMPLETION_NS (100 * NSEC_PER_MSEC)

struct pcie_regs {
	u32 lnkcap;
	u32 lnkcap2;
	u32 aer_cor_status;
	u32 aer_uncor_status;
	u32 aer_root_command;
	u16 devctl;
	u16 lnkctl;
	u16 lnksta;
	u16 lnkctl2;
	u16 lnksta2;
	u16 aer;
	u16 bridge_control;
};

/**
 * struct pcie_end - a port or a device
 * @dev: an ancestor of the disk, so it outlives the link; may be NULL
 * @state: at the latest reading of the path
 * @regs: from that reading
 * @dead_ns: from when nothing should complete, if this end seems dead; or 0
 * @failed_ns: the disk's latest error or timeout by then
 */
struct pcie_end {
	struct pci_dev *dev;
	enum blklat_pcie_state state;
	struct pcie_regs regs;
	u64 dead_ns;
	u64 failed_ns;
};

/**
 * struct pcie_hop - one link
 * @above: the port; a virtual machine's drive may have none
 * @below: a switch's upstream port, or the drive
 * @seen: what the port last said of the link, if @was_seen
 * @best_gen: the fastest that it has been seen
 * @best_width: the widest
 * @was_active: the port has said that its data link is active
 * @was_seen: the first look is no change
 * @silent: @below did not answer, although the port said that the link is up
 */
struct pcie_hop {
	struct pcie_end above;
	struct pcie_end below;
	struct blklat_link_state seen;
	u32 best_gen;
	u32 best_width;
	bool was_active;
	bool was_seen;
	bool silent;
};

struct pcie_link {
	struct blklat_link link;
	struct pci_dev *drive;
	u64 reread_ns;
	unsigned int nr_hops;
	struct pcie_hop hops[];
};

static const struct blklat_link_state no_answer;

static struct pcie_link *to_pcie(struct blklat_link *link)
{
	return container_of(link, struct pcie_link, link);
}

static struct blklat_link_state state_in(u16 lnksta)
{
	static const u32 rates_kts[] = { 0,	   2500000,  5000000, 8000000,
					 16000000, 32000000, 64000000 };
	unsigned int gen = FIELD_GET(PCI_EXP_LNKSTA_CLS, lnksta);

	return (struct blklat_link_state){
		.rate_kts = gen < ARRAY_SIZE(rates_kts) ? rates_kts[gen] : 0,
		.width = FIELD_GET(PCI_EXP_LNKSTA_NLW, lnksta),
	};
}

/*
 * Many ports, a Raspberry Pi's among them, never report the data link as
 * active, and some of those claim that they do. Some virtual ones have no lanes
 * at all, and work.
 */
static bool port_is_down(struct pcie_hop *hop, const struct pcie_regs *regs)
{
	bool active = regs->lnksta & PCI_EXP_LNKSTA_DLLLA;

	hop->was_active |= active;
	if ((regs->lnkcap & PCI_EXP_LNKCAP_DLLLARC) && hop->was_active &&
	    !active)
		return true;
	return (regs->lnkcap & PCI_EXP_LNKCAP_MLW) &&
	       !(regs->lnksta & PCI_EXP_LNKSTA_NLW);
}

/*
 * @end seems dead. Requests that have since completed, with no failure, prove
 * that it is not; but not that the next read below it would be safe.
 */
static enum blklat_pcie_state dead_unless_working(struct pcie_link *pcie,
						  struct pcie_end *end)
{
	const struct blklat_disk *disk = pcie->link.disk;
	u64 failed_ns = max(atomic64_read(&disk->trouble.last_error_ns),
			    atomic64_read(&disk->trouble.last_timeout_ns));
	u64 done_ns = blklat_stats_last_done_ns(&disk->stats);
	u64 now_ns = ktime_get_ns();
	/* At first sight, a disk that has just worked gets until the next. */
	bool too_soon = !end->dead_ns && !failed_ns &&
			done_ns + LAST_COMPLETION_NS > now_ns;

	if (!end->dead_ns || end->failed_ns != failed_ns) {
		end->dead_ns = now_ns + LAST_COMPLETION_NS;
		end->failed_ns = failed_ns;
	}
	if (too_soon || done_ns > end->dead_ns)
		return BLKLAT_PCIE_STATE_UNREAD;
	return BLKLAT_PCIE_STATE_GONE;
}

static bool read_status(struct pci_dev *dev, struct pcie_regs *regs)
{
	u32 id;

	/* A device that lacks link registers reads as zero, even when gone. */
	if (pci_read_config_dword(dev, PCI_VENDOR_ID, &id) ||
	    PCI_POSSIBLE_ERROR(id))
		return false;
	return !pcie_capability_read_dword(dev, PCI_EXP_LNKCAP,
					   &regs->lnkcap) &&
	       !pcie_capability_read_word(dev, PCI_EXP_LNKSTA, &regs->lnksta) &&
	       !PCI_POSSIBLE_ERROR(regs->lnkcap) &&
	       !PCI_POSSIBLE_ERROR(regs->lnksta);
}

static bool read_aer(struct pci_dev *dev, struct pcie_regs *regs)
{
	regs->aer = pci_find_ext_capability(dev, PCI_EXT_CAP_ID_ERR);
	if (!regs->aer)
		return true;
	if (pci_pcie_type(dev) == PCI_EXP_TYPE_ROOT_PORT &&
	    pci_read_config_dword(dev, regs->aer + PCI_ERR_ROOT_COMMAND,
				  &regs->aer_root_command))
		return false;
	return !pci_read_config_dword(dev, regs->aer + PCI_ERR_UNCOR_STATUS,
				      &regs->aer_uncor_status) &&
	       !pci_read_config_dword(dev, regs->aer + PCI_ERR_COR_STATUS,
				      &regs->aer_cor_status) &&
	       !PCI_POSSIBLE_ERROR(regs->aer_cor_status);
}

static bool read_details(struct pci_dev *dev, struct pcie_regs *regs)
{
	return !pcie_capability_read_word(dev, PCI_EXP_DEVCTL, &regs->devctl) &&
	       !pcie_capability_read_word(dev, PCI_EXP_LNKCTL, &regs->lnkctl) &&
	       !pcie_capability_read_dword(dev, PCI_EXP_LNKCAP2,
					   &regs->lnkcap2) &&
	       !pcie_capability_read_word(dev, PCI_EXP_LNKCTL2,
					  &regs->lnkctl2) &&
	       !pcie_capability_read_word(dev, PCI_EXP_LNKSTA2,
					  &regs->lnksta2) &&
	       !PCI_POSSIBLE_ERROR(regs->lnksta2) &&
	       (!pci_is_bridge(dev) ||
		!pci_read_config_word(dev, PCI_BRIDGE_CONTROL,
				      &regs->bridge_control)) &&
	       read_aer(dev, regs);
}

/* What the kernel already knows, at the cost of no read. */
static enum blklat_pcie_state known_state(struct pci_dev *dev)
{
	pci_channel_state_t channel = READ_ONCE(dev->error_state);

	if (blklat_shutting_down)
		return BLKLAT_PCIE_STATE_UNREAD;
	if (channel == pci_channel_io_perm_failure)
		return BLKLAT_PCIE_STATE_GONE;
	/* The PCI core also says so of a device in use that stopped answering. */
	if (dev->current_state == PCI_D3cold)
		return pm_runtime_active(&dev->dev) ? BLKLAT_PCIE_STATE_GONE :
						      BLKLAT_PCIE_STATE_ASLEEP;
	/* Error recovery and resets take the link down on purpose. */
	if (channel != pci_channel_io_normal || dev->block_cfg_access)
		return BLKLAT_PCIE_STATE_UNREAD;
	return BLKLAT_PCIE_STATE_READ;
}

static enum blklat_pcie_state read_device(struct pci_dev *dev,
					  struct pcie_regs *regs, bool details)
{
	enum blklat_pcie_state state = known_state(dev);
	int held = blklat_hold_awake(&dev->dev);

	memset(regs, 0, sizeof(*regs));
	if (!held)
		return BLKLAT_PCIE_STATE_ASLEEP;
	if (state == BLKLAT_PCIE_STATE_READ &&
	    (!read_status(dev, regs) || (details && !read_details(dev, regs))))
		state = BLKLAT_PCIE_STATE_GONE;
	blklat_release_awake(&dev->dev, held);
	return state;
}

static void note_port(struct pcie_link *pcie, struct pcie_hop *hop,
		      struct blklat_link_state now)
{
	if (hop->was_seen && (now.rate_kts != hop->seen.rate_kts ||
			      now.width != hop->seen.width))
		blklat_link_changed(&pcie->link, pci_name(hop->below.dev),
				    hop->seen, now);
	hop->seen = now;
	hop->was_seen = true;
}

static void note_trained(struct pcie_link *pcie, struct pcie_hop *hop,
			 u16 lnksta)
{
	note_port(pcie, hop, state_in(lnksta));
	hop->best_gen = max_t(u32, hop->best_gen, lnksta & PCI_EXP_LNKSTA_CLS);
	hop->best_width = max_t(u32, hop->best_width, hop->seen.width);
}

static void note_silence(struct pcie_link *pcie, struct pcie_hop *hop,
			 bool silent)
{
	if (silent != hop->silent && hop->seen.width)
		blklat_link_changed(&pcie->link, pci_name(hop->below.dev),
				    silent ? hop->seen : no_answer,
				    silent ? no_answer : hop->seen);
	hop->silent = silent;
}

/* Given a port's reading, returns what holds for all that is below it. */
static enum blklat_pcie_state look_below(struct pcie_link *pcie,
					 struct pcie_hop *hop,
					 const struct pcie_end *port)
{
	if (port->state != BLKLAT_PCIE_STATE_READ &&
	    port->state != BLKLAT_PCIE_STATE_GONE)
		return port->state;
	if (known_state(hop->below.dev) == BLKLAT_PCIE_STATE_UNREAD)
		return BLKLAT_PCIE_STATE_UNREAD;
	if (port->state == BLKLAT_PCIE_STATE_GONE ||
	    port_is_down(hop, &port->regs) ||
	    known_state(hop->below.dev) == BLKLAT_PCIE_STATE_GONE) {
		note_port(pcie, hop, no_answer);
		return dead_unless_working(pcie, &hop->above);
	}
	hop->above.dead_ns = 0;
	if (port->regs.lnksta & PCI_EXP_LNKSTA_LT)
		return BLKLAT_PCIE_STATE_UNREAD;
	note_trained(pcie, hop, port->regs.lnksta);
	return BLKLAT_PCIE_STATE_READ;
}

/* The ports of a drive that is asleep may show its link as down. */
static bool drive_is_awake(struct pcie_link *pcie, int held)
{
	return held && known_state(pcie->drive) != BLKLAT_PCIE_STATE_ASLEEP;
}

static void pcie_poll(struct blklat_link *link, bool busy)
{
	struct pcie_link *pcie = to_pcie(link);
	int held = blklat_hold_awake(&pcie->drive->dev);
	unsigned int i;

	for (i = 0; i < pcie->nr_hops && drive_is_awake(pcie, held); i++) {
		struct pcie_hop *hop = &pcie->hops[i];
		struct pcie_end port = { .dev = hop->above.dev };

		if (!port.dev || (!busy && pci_pcie_type(port.dev) !=
						   PCI_EXP_TYPE_ROOT_PORT))
			break;
		port.state = read_device(port.dev, &port.regs, false);
		if (look_below(pcie, hop, &port) != BLKLAT_PCIE_STATE_READ)
			break;
	}
	blklat_release_awake(&pcie->drive->dev, held);
}

/* @state holds for the path so far. Returns what holds below this hop. */
static enum blklat_pcie_state read_hop(struct pcie_link *pcie,
				       struct pcie_hop *hop,
				       enum blklat_pcie_state state)
{
	struct pcie_end *above = &hop->above, *below = &hop->below;

	above->state = state;
	if (above->dev && state == BLKLAT_PCIE_STATE_READ) {
		above->state = read_device(above->dev, &above->regs, true);
		state = look_below(pcie, hop, above);
		if (above->state == BLKLAT_PCIE_STATE_GONE)
			above->state = state;
	}
	below->state = state;
	if (state != BLKLAT_PCIE_STATE_READ)
		return state;

	below->state = read_device(below->dev, &below->regs, true);
	if (below->state == BLKLAT_PCIE_STATE_GONE) {
		note_silence(pcie, hop, true);
		below->state = dead_unless_working(pcie, below);
	} else if (below->state == BLKLAT_PCIE_STATE_READ) {
		below->dead_ns = 0;
		note_silence(pcie, hop, false);
		if (!above->dev)
			note_trained(pcie, hop, below->regs.lnksta);
	}
	return below->state;
}

static void read_path(struct pcie_link *pcie)
{
	int held = blklat_hold_awake(&pcie->drive->dev);
	enum blklat_pcie_state state = BLKLAT_PCIE_STATE_READ;
	unsigned int i;

	if (!drive_is_awake(pcie, held))
		state = BLKLAT_PCIE_STATE_ASLEEP;
	for (i = 0; i < pcie->nr_hops; i++)
		state = read_hop(pcie, &pcie->hops[i], state);
	blklat_release_awake(&pcie->drive->dev, held);
	pcie->reread_ns = ktime_get_boottime_ns() + REREAD_NS;
}

static enum blklat_pcie_kind kind_of(const struct pcie_link *pcie,
				     const struct pci_dev *dev)
{
	if (dev == pcie->drive)
		return BLKLAT_PCIE_KIND_DRIVE;
	if (pci_pcie_type(dev) == PCI_EXP_TYPE_ROOT_PORT)
		return BLKLAT_PCIE_KIND_ROOT;
	return BLKLAT_PCIE_KIND_SWITCH;
}

static bool is_external(struct pci_dev *dev)
{
	return dev->is_thunderbolt || dev->external_facing ||
	       device_property_present(&dev->dev, "usb4-host-interface");
}

static int put_regs(struct sk_buff *skb, const struct pcie_end *end)
{
	const struct pcie_regs *regs = &end->regs;

	if (nla_put_u32(skb, BLKLAT_A_PCIE_END_DEVCTL, regs->devctl) ||
	    nla_put_u32(skb, BLKLAT_A_PCIE_END_LNKCAP, regs->lnkcap) ||
	    nla_put_u32(skb, BLKLAT_A_PCIE_END_LNKCTL, regs->lnkctl) ||
	    nla_put_u32(skb, BLKLAT_A_PCIE_END_LNKSTA, regs->lnksta) ||
	    nla_put_u32(skb, BLKLAT_A_PCIE_END_LNKCAP2, regs->lnkcap2) ||
	    nla_put_u32(skb, BLKLAT_A_PCIE_END_LNKCTL2, regs->lnkctl2) ||
	    nla_put_u32(skb, BLKLAT_A_PCIE_END_LNKSTA2, regs->lnksta2) ||
	    blklat_put_flag(skb, BLKLAT_A_PCIE_END_DROPS_ERRORS,
			    pci_is_bridge(end->dev) && !(regs->bridge_control &
							 PCI_BRIDGE_CTL_SERR)))
		return -EMSGSIZE;
	if (regs->aer && (nla_put_flag(skb, BLKLAT_A_PCIE_END_AER) ||
			  nla_put_u32(skb, BLKLAT_A_PCIE_END_AER_COR_STATUS,
				      regs->aer_cor_status) ||
			  nla_put_u32(skb, BLKLAT_A_PCIE_END_AER_UNCOR_STATUS,
				      regs->aer_uncor_status) ||
			  nla_put_u32(skb, BLKLAT_A_PCIE_END_AER_ROOT_COMMAND,
				      regs->aer_root_command)))
		return -EMSGSIZE;
	return 0;
}

static int put_end(struct sk_buff *skb, int attr, const struct pcie_link *pcie,
		   const struct pcie_end *end)
{
	struct nlattr *nest;

	if (!end->dev)
		return 0;
	nest = nla_nest_start(skb, attr);
	if (!nest ||
	    nla_put_string(skb, BLKLAT_A_PCIE_END_ADDRESS,
			   pci_name(end->dev)) ||
	    nla_put_u32(skb, BLKLAT_A_PCIE_END_KIND, kind_of(pcie, end->dev)) ||
	    nla_put_u32(skb, BLKLAT_A_PCIE_END_STATE, end->state) ||
	    blklat_put_flag(skb, BLKLAT_A_PCIE_END_EXTERNAL,
			    is_external(end->dev)) ||
	    (end->state == BLKLAT_PCIE_STATE_READ && put_regs(skb, end)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_device_tree(struct sk_buff *skb, struct pci_dev *root)
{
	struct device_node *node;
	const char *compatible;
	u32 gen = 0, lanes = 0;

	while (root->bus->self)
		root = root->bus->self;
	node = dev_of_node(&root->bus->dev);
	if (!node)
		return 0;
	of_property_read_u32(node, "max-link-speed", &gen);
	/* A controller with several ports has a node for each. */
	if (of_property_read_u32(dev_of_node(&root->dev), "num-lanes", &lanes))
		of_property_read_u32(node, "num-lanes", &lanes);
	if ((!of_property_read_string(node, "compatible", &compatible) &&
	     nla_put_string(skb, BLKLAT_A_PCIE_DT_COMPATIBLE, compatible)) ||
	    blklat_put_known(skb, BLKLAT_A_PCIE_DT_MAX_LINK_SPEED, gen) ||
	    blklat_put_known(skb, BLKLAT_A_PCIE_DT_NUM_LANES, lanes))
		return -EMSGSIZE;
	return 0;
}

static int pcie_put(struct sk_buff *skb, struct blklat_link *link)
{
	struct pcie_link *pcie = to_pcie(link);
	unsigned int i;

	if (ktime_get_boottime_ns() >= pcie->reread_ns)
		read_path(pcie);
	for (i = 0; i < pcie->nr_hops; i++) {
		struct nlattr *nest = nla_nest_start(skb, BLKLAT_A_PCIE_HOP);
		const struct pcie_hop *hop = &pcie->hops[i];

		if (!nest ||
		    put_end(skb, BLKLAT_A_PCIE_HOP_ABOVE, pcie, &hop->above) ||
		    put_end(skb, BLKLAT_A_PCIE_HOP_BELOW, pcie, &hop->below) ||
		    blklat_put_known(skb, BLKLAT_A_PCIE_HOP_BEST_GEN,
				     hop->best_gen) ||
		    blklat_put_known(skb, BLKLAT_A_PCIE_HOP_BEST_WIDTH,
				     hop->best_width))
			return -EMSGSIZE;
		nla_nest_end(skb, nest);
	}
	return put_device_tree(skb, pcie->drive);
}

static const struct blklat_link_ops pcie_ops = {
	.type = BLKLAT_LINK_TYPE_PCIE,
	.attr = BLKLAT_A_LINK_PCIE,
	.poll = pcie_poll,
	.put = pcie_put,
};

static struct pci_dev *port_above(struct pci_dev *dev)
{
	struct pci_dev *port = pci_upstream_bridge(dev);

	if (port && pci_is_pcie(port) &&
	    (pci_pcie_type(port) == PCI_EXP_TYPE_ROOT_PORT ||
	     pci_pcie_type(port) == PCI_EXP_TYPE_DOWNSTREAM))
		return port;
	return NULL;
}

/* The upstream port of the switch that @dev is plugged into, or NULL. */
static struct pci_dev *switch_above(struct pci_dev *dev)
{
	struct pci_dev *port = port_above(dev);

	if (port && pci_pcie_type(port) == PCI_EXP_TYPE_DOWNSTREAM)
		return pci_upstream_bridge(port);
	return NULL;
}

struct blklat_link *blklat_pcie_link(struct device *dev)
{
	/* A virtual function has no link registers of its own. */
	struct pci_dev *drive = pci_physfn(to_pci_dev(dev)), *below;
	unsigned int nr_hops = 0;
	struct pcie_link *pcie;

	/* The link of a SATA, RAID or virtio controller is not its disk's. */
	if (strcmp(dev_driver_string(dev), "nvme"))
		return NULL;
	for (below = drive; below; below = switch_above(below))
		nr_hops++;
	/* No part of a path is safe to read without all that is above it. */
	if (nr_hops > BLKLAT_LINK_MAX_HOPS)
		nr_hops = 0;

	pcie = kzalloc(struct_size(pcie, hops, nr_hops), GFP_KERNEL);
	if (!pcie)
		return ERR_PTR(-ENOMEM);
	pcie->link.ops = &pcie_ops;
	pcie->drive = drive;
	pcie->nr_hops = nr_hops;
	for (below = drive; nr_hops--; below = switch_above(below)) {
		pcie->hops[nr_hops].above.dev = port_above(below);
		pcie->hops[nr_hops].below.dev = below;
	}
	return &pcie->link;
}

#endif /* CONFIG_PCI */
