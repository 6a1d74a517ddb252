// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "blank_event.h"
#include "check/world.h"
#include "link/board.h"

#define GIB (1ULL << 30)
#define GEN3_X1 0x13
#define GEN1_X1 0x11
#define BAD_TLP 0x40

struct world world;

static const struct kind kinds[] = {
	{ "nvme0n1", LINK_PCIE, true, false, 0.5, 256 },
	{ "nvme0n1", LINK_PCIE, true, false, 1, 32 },
	{ "mmcblk0", LINK_MMC, true, false, 3, 1 },
	{ "sda", LINK_USB, true, false, 1, 30 },
	{ "sda", LINK_USB, true, true, 12, 1 },
	{ "sda", LINK_NONE, true, false, 1, 32 },
	{ "sda", LINK_NONE, true, true, 8, 32 },
	{ "nbd0", LINK_NONE, false, false, 2, 128 },
};

static unsigned short dice[3];
static uint64_t link_errors;

static unsigned int below(unsigned int limit)
{
	return (unsigned int)(erand48(dice) * limit);
}

#define ONE_OF(...)                                       \
	({                                                \
		const double choices[] = { __VA_ARGS__ }; \
		choices[below(ARRAY_SIZE(choices))];      \
	})

static bool is_nvme(void)
{
	return world.kind->link == LINK_PCIE;
}

static struct job draw_job(double seconds)
{
	struct job job = { ONE_OF(READ, READ, READ, WRITE, WRITE, FLUSH,
				  world.discards ? BLKLAT_OP_DISCARD : WRITE),
			   ONE_OF(4, 4, 64, 512, 1024) * KIB,
			   ONE_OF(1, 1, 4, 32, 80),
			   .iops = ONE_OF(0, 0, 0, 2, 50, 200),
			   .random = below(2) };

	/* These take as long as so many bytes would: a discard up to 3 s. */
	if (job.op == FLUSH)
		job.bytes = ONE_OF(4, 1024, 3072) * KIB;
	if (job.op == BLKLAT_OP_DISCARD)
		job.bytes = ONE_OF(1, 30, 290) * MIB;
	if (!op_moves_data(job.op))
		job.depth = ONE_OF(1, 1, 2);
	if (!below(3)) {
		job.from = seconds * ONE_OF(0.2, 0.4);
		job.to = seconds * ONE_OF(0.6, 1);
	} else if (!below(4)) {
		job.every = ONE_OF(2, 7);
		job.burst = job.every / 3;
	}
	return job;
}

static void draw_load(struct sim *sim)
{
	unsigned int jobs = ONE_OF(1, 1, 1, 2, 2, 2, 3);

	sim->seconds = ONE_OF(1, 4, 12, 12, 24, 24);
	if (world.loaded) {
		sim->seconds = 10;
		sim->jobs[0] = (struct job){ READ, MIB, 8, .to = 5 };
		sim->jobs[1] = (struct job){ READ, 4 * KIB, .from = 5 };
		return;
	}
	if (world.healthy && !below(10))
		jobs = 0;
	while (jobs--)
		sim->jobs[jobs] = draw_job(sim->seconds);
	/* A program that is there throughout, for the others to crowd. */
	if (sim->jobs[1].bytes && below(2))
		sim->jobs[0] = (struct job){ READ, 4 * KIB, .iops = 100 };
}

static void stage_faults(struct sim *sim)
{
	const bool *has = world.has;
	double third = sim->seconds / 3;

	if (has[STALL] || has[RESETS])
		sim->freeze =
			(struct freeze){ ONE_OF(0.3, 1.5, 3), .at = third };
	if (has[RESETS])
		sim->freeze.every = ONE_OF(0, 7);
	if (has[PERIODIC])
		sim->freeze = (struct freeze){ ONE_OF(0.3, 1.1), 1, 4 };
	if (has[TIMEOUTS])
		sim->freeze = (struct freeze){ 5, 1, ONE_OF(0, 7) };
	if (has[HANG] || has[LINK_DEAD])
		sim->freeze = (struct freeze){ 600, .at = ONE_OF(third,
								 2.8 * third) };
	if (has[WAKES]) {
		sim->wake = ONE_OF(0.7, 2);
		sim->jobs[0] = (struct job){ READ, 4 * KIB,
					     .iops = ONE_OF(0.13, 0.4) };
		sim->jobs[1].bytes = 0;
	}
	if (has[STEP] || has[SPELL])
		sim->drag = (struct drag){ 5, third,
					   .to = has[STEP] ? 99 : 2 * third };
	if (has[REGION]) {
		sim->drag = (struct drag){ 60, .to_byte = 3 * MIB };
		sim->jobs[0] = (struct job){ READ, MIB, .range = 100 * MIB };
	}
	if (has[HEAT])
		sim->warming_c = ONE_OF(28, 35, 50);
	if (has[HEAT] && below(2))
		sim->drag = (struct drag){ 5, 2 * third, .to = 99 };
}

static struct pcie_end pcie_end(enum blklat_pcie_kind kind, bool late)
{
	return (struct pcie_end){
		.kind = kind,
		.state = BLKLAT_PCIE_STATE_READ,
		.lnkcap = GEN3_X1,
		.lnksta = late && world.has[LINK_FELL] ? GEN1_X1 : GEN3_X1,
		.lnkctl = world.aspm,
		.lnkctl2 = 3,
		.aer = world.latches,
		.devctl = world.reports ? 0xf : 0,
		.aer_root_command = world.reports ? 7 : 0,
		.aer_cor_status = late && world.has[LINK_ERRORS] &&
						  world.latches &&
						  !world.reports ?
					  BAD_TLP :
					  0,
	};
}

static void dress_pcie(struct link *link, bool late)
{
	struct pcie_hop *hop = link->pcie.hops;

	link->pcie.nr_hops = 1;
	*hop = (struct pcie_hop){ pcie_end(BLKLAT_PCIE_KIND_ROOT, late),
				  pcie_end(BLKLAT_PCIE_KIND_DRIVE, late),
				  .counted = world.latches, .best_gen = 3,
				  .best_width = 1 };
	if (late && world.has[LINK_ERRORS] && world.reports)
		hop->rise.corrected = world.seed & 2 ? 1 : 500;
	hop->errors.corrected = link_errors += hop->rise.corrected;
	if (late && world.has[LINK_DEAD])
		hop->below.state = BLKLAT_PCIE_STATE_GONE;
	if (world.pi) {
		link->board = board_by_model("Raspberry Pi 5 Model B");
		COPY_TEXT(link->pcie.dt_compatible, "brcm,bcm2712-pcie");
	}
}

static void dress_link(struct link *link, uint64_t window_ns, bool late)
{
	*link = (struct link){ world.kind->link, .window_ns = window_ns };
	if (link->type == LINK_PCIE)
		dress_pcie(link, late);
	if (link->type == LINK_USB)
		link->usb = (struct usb_link){
			.driver = "uas",
			.host_max_kbps = USB3_KBPS,
			.nr_hops = 1,
			.hops = { { .kbps = late && world.has[LINK_FELL] ?
						    USB2_KBPS :
						    USB3_KBPS,
				    .max_kbps = USB3_KBPS } },
		};
	if (link->type == LINK_MMC)
		link->mmc = (struct mmc_link){
			.mode = BLKLAT_MMC_MODE_SDR104,
			.host_modes = 1 << BLKLAT_MMC_MODE_SDR104,
			.card_modes = 1 << BLKLAT_MMC_MODE_SDR104,
			.width = late && world.has[LINK_FELL] ? 1 : 4,
			.host_width = 4,
			.card_width = 4,
			.clock_hz = 208000000,
		};
}

static void set(struct queue *queue, enum queue_setting setting, uint64_t value)
{
	queue->known[setting] = true;
	queue->values[setting] = value;
}

static void dress_queue(struct queue *queue)
{
	COPY_TEXT(queue->scheduler, world.scheduler);
	set(queue, QUEUE_ROTATIONAL, world.kind->rotational);
	set(queue, QUEUE_DISCARD_MAX_BYTES, world.discards * GIB);
	set(queue, QUEUE_MAX_SECTORS_KB, world.max_kb);
	set(queue, QUEUE_MAX_HW_SECTORS_KB, 2048);
	set(queue, QUEUE_READ_AHEAD_KB, 128);
	if (world.kind->name[0] == 's')
		set(queue, QUEUE_DEPTH, world.kind->depth);
}

static void dress_sensors(struct snapshot *window, bool late)
{
	struct disk *one = window->disks;

	one->temperature.warning_mc = 70000;
	one->temperature.critical_mc = 85000;
	if (!world.sensors || !world.kind->physical)
		one->temperature =
			(struct temperature){ .state = SENSOR_ABSENT };
	COPY_TEXT(window->host.board, world.pi ? "Raspberry Pi 5 Model B" : "");
	window->host.supply = world.pi ? SENSOR_READ : SENSOR_ABSENT;
	window->host.undervoltage = world.pi && world.has[UNDERVOLTAGE];
	if (!is_nvme() || !world.root)
		return;
	one->log.readings = 1;
	one->log.last[LOG_USED_PERCENT] = world.has[WEAR] ? 95 : 3;
	one->log.last[LOG_CRITICAL_WARNING] = late && world.has[FAILING];
	memcpy(one->log.first, one->log.last, sizeof(one->log.first));
}

static void log_event(struct snapshot *window, enum blklat_event_kind kind,
		      uint64_t time_ns)
{
	struct event *event = APPEND(window->events, window->event_count);

	event_init(event);
	event->kind = kind;
	event->time_ns = time_ns;
	event->error = kind == BLKLAT_EVENT_KIND_ERROR ? 5 : 0;
}

/* A freeze that ended in this window ended in a timeout, a reset or both. */
static void dress_recovery(struct snapshot *window)
{
	struct disk *one = window->disks;
	uint64_t frozen_ns = (uint64_t)(world.sim.freeze.seconds * 1e9);
	uint64_t when_ns = 0;
	const struct event *event;

	for_each(event, window->events, window->event_count)
		if (!when_ns && event->silent_ns >= frozen_ns &&
		    event->time_ns - frozen_ns >= one->trouble.last_timeout_ns)
			when_ns = event->time_ns;
	if (!when_ns || !frozen_ns)
		return;
	if (world.has[TIMEOUTS]) {
		one->ops[READ].counts[OP_TIMEOUTS]++;
		one->trouble.last_timeout_ns = when_ns;
		log_event(window, BLKLAT_EVENT_KIND_TIMEOUT, when_ns);
	}
	if (is_nvme() && (world.has[RESETS] || world.has[TIMEOUTS])) {
		one->trouble.resets++;
		one->trouble.last_reset_ns = when_ns;
		log_event(window, BLKLAT_EVENT_KIND_RESET, when_ns);
	}
}

static void dress_failures(struct snapshot *window)
{
	struct disk *one = window->disks;
	const bool *has = world.has;
	enum blklat_op op = has[ERRORS] || has[DROPS] ? READ :
							BLKLAT_OP_DISCARD;

	if (has[ERRORS] || has[DROPS] || has[REFUSALS]) {
		one->ops[op].counts[OP_ERRORS]++;
		one->trouble.last_error_ns = window->time_ns;
		log_event(window, BLKLAT_EVENT_KIND_ERROR, window->time_ns);
		window->events[window->event_count - 1].op = op;
	}
	one->ops[READ].counts[OP_FAILOVERS] = has[FAILOVERS] && is_nvme();
	if (has[DROPS]) {
		one->trouble.drops = 1;
		one->trouble.last_drop_ns = window->time_ns;
		one->trouble.unclean_drop_ns = window->time_ns;
	}
}

/* Leave only what a module that is off, or has no times, would have seen. */
static void blind(struct snapshot *window)
{
	struct disk *one = window->disks, blank = { 1, .enabled = !world.off };
	enum blklat_op op;

	for_each_op(op)
		blank.ops[op].counts[OP_UNTIMED] =
			world.off ? 0 : op_requests(&one->ops[op]);
	blank.slow_ns = one->slow_ns;
	blank.temperature = one->temperature;
	blank.window_ns = world.off ? 0 : one->window_ns;
	blank.busy_ns = world.off ? 0 : one->busy_ns;
	disk_free(one);
	*one = blank;
	window->event_count = 0;
}

static void dress(struct snapshot *window)
{
	struct disk *one = window->disks;
	uint64_t second = window->clock_ns / S;
	bool late = second > world.sim.seconds / 3;
	struct event *event;
	enum blklat_op op;

	dress_recovery(window);
	if (second == (uint64_t)(world.sim.seconds + 1) / 2)
		dress_failures(window);
	one->trouble.stuck_place = one->trouble.stuck ? world.hangs_in : 0;
	if (world.off || world.untimed)
		blind(window);
	if (world.has[IO_MAX] && !world.plain && world.settings)
		owners_add(
			&one->owners,
			&(struct owner){ LIMIT_RBPS,
					 7,
					 MIB,
					 { [AMOUNT_HELD_NS] = one->window_ns },
					 .cgroup = "/backup.service" },
			1);
	if (world.loaded)
		one->phase = second > 5 ? LOAD_RANDOM : LOAD_SEQUENTIAL;
	COPY_TEXT(one->name, world.kind->name);
	COPY_TEXT(one->firmware, world.kind->physical ? "1.0" : "");
	dress_link(&one->link, second ? S : 0, late);
	dress_sensors(window, late);
	if (world.settings)
		dress_queue(&one->queue);
	for_each_op(op) {
		if (world.iostats)
			break;
		one->busy_ns = UNKNOWN;
		hist_free(&one->ops[op].queue);
		hist_free(&one->ops[op].total);
	}
	window->has_events = world.root;
	if (!world.root)
		window->event_count = 0;
	for_each(event, window->events, window->event_count)
		COPY_TEXT(event->disk, one->name);
}

static void draw_machine(void)
{
	static const char *const schedulers[] = { "none", "mq-deadline",
						  "bfq" };

	world.kind = &kinds[below(ARRAY_SIZE(kinds))];
	world.scheduler = schedulers[below(ARRAY_SIZE(schedulers))];
	world.plain = !below(3);
	world.loaded = !world.plain && !below(8);
	world.root = below(5);
	world.off = !below(30);
	world.untimed = !below(30);
	world.iostats = below(12);
	world.sensors = below(4);
	world.settings = below(8);
	world.discards = !world.kind->rotational && below(4);
	world.pi = !below(3);
	world.latches = below(4);
	world.reports = world.latches && below(2);
	world.aspm = below(4);
	world.max_kb = ONE_OF(1280, 1280, 64);
	world.hangs_in = world.has[HANG] ?
				 world.seed % (BLKLAT_PLACE_RESET + is_nvme()) :
				 BLKLAT_PLACE_DRIVER;
}

void make_world(unsigned long seed)
{
	struct sim *sim = &world.sim;

	timeline_free(&world.seen);
	world = (struct world){ seed, .healthy = seed % 3 == 0 };
	link_errors = 0;
	dice[0] = 0x330e;
	dice[1] = (unsigned short)(seed * 40503);
	dice[2] = (unsigned short)(seed * 2654435761U >> 16);
	if (!world.healthy) {
		world.has[seed / 3 % FAULTS] = true;
		world.has[below(FAULTS)] |= !below(3);
	}
	draw_machine();
	*sim = (struct sim){ .base_ms = world.kind->base_ms,
			     .device_depth = world.kind->depth,
			     .tags = ONE_OF(64, 256),
			     .noise = ONE_OF(0, 0.1),
			     .seed = (unsigned int)seed,
			     .slow_ms = is_nvme() ? 50 : 500,
			     .recorded = !world.plain,
			     .dress = dress };
	if (!below(6))
		sim->slow_ms = ONE_OF(5, 5000, 3600000);
	draw_load(sim);
	stage_faults(sim);
	simulate(*sim);

	if (world.plain) {
		simulated.total.since_load = true;
		simulated.total.disks->link.window_ns = 0;
		world.seen = timeline_of(&simulated.total, true);
	} else {
		timeline_copy(&world.seen, &simulated);
	}
	checkup_free(&checkup);
	checkup = checkup_disk(&world.seen, world.seen.total.disks);
}
