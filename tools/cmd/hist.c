// SPDX-License-Identifier: GPL-2.0-only
#include "base/print.h"
#include "cmd/watch.h"
#include "view/hist.h"
#include "view/json.h"

struct showing {
	const struct live *live;
	bool json;
	const char *period;
	unsigned int shown;
};

static int show(struct snapshot *window, void *data)
{
	struct showing *showing = data;

	live_report_gone(showing->live);
	if (showing->json) {
		json_print(snapshot_json(window, JSON_HISTS));
		return 0;
	}
	if (showing->shown++)
		putchar('\n');
	hists_print(window, showing->period, showing->live->selection.count);
	return 0;
}

static int run(const struct args *args)
{
	SCOPED(live, live) = {};
	struct showing showing = { &live, .json = args_flag(args, "json") };
	struct watch watch;

	if (watch_from_args(&watch, args) ||
	    live_open(&live, args->operands, PART_HISTS))
		return EXIT_UNABLE;
	if (!watch.interval_ns && !watch.wrapped) {
		showing.period = "since counting began";
		return show(&live.latest, &showing);
	}
	showing.period = watch.interval_ns ? NULL : "while the command ran";
	watch.take = show;
	watch.data = &showing;
	return watch_run(&watch, &live) ?: watch.wrapped_status;
}

const struct command hist_command = {
	.name = "hist",
	.usage = "[DISK...] [-i SECS [-c N]] [--json] [-- CMD...]",
	.summary = "how long requests take",
	.about =
		"Show histograms and percentiles: since the module was loaded, for each interval, or for the time that CMD runs. With CMD, the exit status is its own.",
	.example =
		"blklat hist / -- dd if=/dev/zero of=test bs=1M count=100 conv=fsync",
	.flags = { INTERVAL_FLAG, COUNT_FLAG, JSON_FLAG },
	.wraps = true,
	.run = run,
};
