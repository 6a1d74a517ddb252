// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "report/charts.h"
#include "report/markup.h"
#include "report/report.h"
#include "report/sentences.h"
#include "version.h"
#include "view/checkup.h"
#include "view/events.h"
#include "view/rows.h"

static const char style[] =
	":root{color-scheme:light dark;--paper:#fff;--ink:#1c2128;--faint:#59636e;--rule:#dde1e6;--mark:#fff1c2;--red:#c4262e;--amber:#8a5a00;\n"
	"--c0:#0969da;--c1:#c75400;--c2:#1a7f37;--c3:#a03cb8;--c4:#007f86;--c5:#6e6259;\n"
	"--h0:#b4d4ee;--h1:#8fbde4;--h2:#69a4d8;--h3:#4689c8;--h4:#2b6db3;--h5:#1a5397;--h6:#0f3a74;--h7:#08224d}\n"
	"@media(prefers-color-scheme:dark){:root{--paper:#12161c;--ink:#e4e8ed;--faint:#9aa5b1;--rule:#2d343d;--mark:#43371a;--red:#ff7b72;--amber:#e3b341;\n"
	"--c0:#58a6ff;--c1:#ffa657;--c2:#56d364;--c3:#d2a8ff;--c4:#39d0d8;--c5:#c2b8ad;\n"
	"--h0:#28507c;--h1:#2f659c;--h2:#397cbb;--h3:#4f95d3;--h4:#71aee3;--h5:#98c6ef;--h6:#c1def8;--h7:#edf6ff}}\n"
	"body{max-width:72rem;margin:auto;padding:1rem;font:15px/1.5 system-ui,sans-serif;background:var(--paper);color:var(--ink);overflow-wrap:anywhere}\n"
	"h1{font-size:1.5rem;margin:0 0 .6rem}h2{font-size:1.2rem;margin:2rem 0 .4rem;padding-top:1rem;border-top:1px solid var(--rule)}\n"
	"p{margin:.3rem 0}.item{margin-left:1.2rem}footer{margin-top:2rem}footer,small,.legend{color:var(--faint);font-size:13px}\n"
	".error{color:var(--red)}.warning{color:var(--amber)}summary{cursor:pointer}\n"
	".verdict{margin:1rem 0;padding-left:1rem;border-left:4px solid var(--rule)}h3{font-size:1.15rem;margin:0}h3>b{margin-right:.4rem}h3 small{font-weight:400}\n"
	".tag{margin-right:.4rem}code{display:inline-block;padding:.2rem .6rem;background:var(--rule);user-select:all}\n"
	".abreast{display:flex;flex-wrap:wrap;gap:0 2.5rem}.abreast>figure{flex:1 1 22rem;min-width:0}\n"
	".scroll{overflow-x:auto}table{border-collapse:collapse;font-variant-numeric:tabular-nums;overflow-wrap:normal}\n"
	"th,td{padding:.1rem .5rem;text-align:right;white-space:nowrap}th:first-child{text-align:left}tbody th{font-weight:400}\n"
	"tbody{border-top:1px solid var(--rule)}.facts td{white-space:normal;overflow-wrap:anywhere;min-width:5rem;max-width:16rem}.differs,.outlier{background:var(--mark)}\n"
	"td span{display:inline-block;min-width:4.2em}@media(max-width:30rem){table,td small{font-size:12px}th,td{padding:.1rem .25rem}}\n"
	"figure{margin:1rem 0}figcaption{font-weight:600}\n"
	"figure>svg{display:block;width:calc(100% - 78px);height:200px;margin:14px 24px 24px 54px}svg{overflow:visible}\n"
	".curves>svg{height:280px}.throughput>svg,.owners>svg{height:150px}.temperature>svg{height:110px}\n"
	"text{font-size:12px;fill:var(--faint)}.x{text-anchor:middle}.y{text-anchor:end}line{stroke:var(--rule)}\n"
	"path{vector-effect:non-scaling-stroke;fill:none}.series{stroke-width:2;stroke-linejoin:round}.dots{stroke-width:5;stroke-linecap:round}\n"
	".c0{stroke:var(--c0)}.c1{stroke:var(--c1)}.c2{stroke:var(--c2)}.c3{stroke:var(--c3)}.c4{stroke:var(--c4)}.c5{stroke:var(--c5)}\n"
	".f0{fill:var(--c0)}.f1{fill:var(--c1)}.f2{fill:var(--c2)}.f3{fill:var(--c3)}.f4{fill:var(--c4)}.f5{fill:var(--c5)}.layer{shape-rendering:crispEdges}.swatch{stroke-width:12}\n"
	".d1{stroke-dasharray:7 3}.d2{stroke-dasharray:2 3}.limit{stroke:var(--faint);stroke-dasharray:4 4}\n"
	".event{stroke:var(--red);stroke-width:4}.legend .event{stroke-width:10;stroke-dasharray:0 10 4 10}\n"
	".slow{fill:var(--mark)}.slow-key{stroke:var(--mark);stroke-width:12}.cells{fill:currentColor;shape-rendering:crispEdges}\n"
	".h0{color:var(--h0)}.h1{color:var(--h1)}.h2{color:var(--h2)}.h3{color:var(--h3)}.h4{color:var(--h4)}.h5{color:var(--h5)}.h6{color:var(--h6)}.h7{color:var(--h7)}\n"
	".legend span{display:inline-block;margin-right:.8rem}.legend svg{width:24px;height:12px;margin-right:.3rem}\n"
	".legend i{display:inline-block;width:12px;height:10px;background:currentColor}\n";

static void put_head(FILE *to, const struct comparison *comparison)
{
	fputs(REPORT_PAGE_START
	      "<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width\">\n<title>blklat:",
	      to);
	for (size_t i = 0; i < comparison->capture_count; i++)
		markup(to, "%s %s", i ? "," : "",
		       basename(comparison->captures[i].name));
	fprintf(to, "</title>\n<style>\n%s</style></head>\n<body>\n", style);
}

static void put_sentence(const char *name, const char *words, void *to)
{
	markup(to, "<p><b>%s</b> %s</p>\n", name, words);
}

static void put_listed(const char *name, const char *words, void *to)
{
	if (*name)
		put_sentence(name, words, to);
	else
		markup(to, "<p class=\"item\">%s</p>\n", words);
}

static void put_fact(FILE *to, const struct comparison *comparison,
		     enum fact fact)
{
	bool differs = comparison->across && fact_differs(comparison, fact);
	const struct run *run;

	markup(to, "<tr class=\"%s\"><th>%s</th>", differs ? "differs" : "",
	       fact_names[fact]);
	for_each_run(run, comparison)
		markup(to, "<td>%s</td>", fact_text(run, fact));
	markup(to, "</tr>\n");
}

static void put_table(FILE *to, const struct comparison *comparison)
{
	const struct run *run;
	const struct row *row;

	markup(to,
	       "<div class=\"scroll\" tabindex=\"0\"><table><thead><tr><td></td>");
	for_each_run(run, comparison)
		markup(to, "<th class=\"%s\">%s</th>",
		       run->slow_factor ? "outlier" : "", run->label);
	markup(to, "</tr></thead>\n<tbody class=\"facts\">\n");
	for (enum fact fact = 0; fact < FACTS; fact++)
		if (fact_is_shown(comparison, fact))
			put_fact(to, comparison, fact);
	for_each_shown_row(row, comparison)
	{
		if (row == comparison->rows || row[-1].group != row->group)
			markup(to, "</tbody><tbody>\n");
		markup(to, "<tr><th>%s</th>", row_name(*row).text);
		for_each_run(run, comparison)
			markup(to, "<td><small>%s</small> <span>%s</span></td>",
			       row_ratio_text(*row, run).text,
			       row_text(*row, run).text);
		markup(to, "</tr>\n");
	}
	markup(to, "</tbody></table></div>\n");
}

static void put_figures(FILE *to, const struct disk *disk)
{
	enum blklat_op op;

	for (op = BLKLAT_OP_READ; op_moves_data(op); op++)
		if (disk->ops[op].device.count)
			markup(to, "<p><b class=\"tag\">%s</b> %s</p>\n",
			       op_plural(op).text, op_latency(disk, op).text);
}

static void put_finding(FILE *to, const struct run *run,
			const struct finding *finding)
{
	const struct wording *wording = &finding->plain;
	const char *severity = severity_name(finding->severity);
	const struct finding *symptom;

	markup(to,
	       "<div class=\"verdict\"><h3><b class=\"%s\">%s</b> %s: %s <small>[%s]</small></h3>\n<p>%s</p>\n",
	       severity, finding_mark(finding, run->checkup), run->label,
	       finding_title(finding), finding->id, words_text(&wording->text));
	for_each_symptom(symptom, finding, run->checkup)
		markup(to,
		       "<p><b class=\"tag\">effect</b> %s <small>[%s]</small></p>\n",
		       words_text(&symptom->plain.text), symptom->id);
	if (wording->suggestion.length || wording->command.length)
		markup(to, "<p><b class=\"tag\">try</b> %s</p>\n",
		       words_text(&wording->suggestion));
	if (wording->command.length)
		markup(to, "<p><code>%s</code></p>\n",
		       words_text(&wording->command));
	if (wording->further.length)
		markup(to, "<p><small>%s</small></p>\n",
		       words_text(&wording->further));
	markup(to, "</div>\n");
}

static void put_verdict(FILE *to, const struct run *run)
{
	const struct finding *finding;
	const char *mark;
	WORDS(verdict);

	for_each_cause(finding, run->checkup)
		put_finding(to, run, finding);
	if (run->checkup->finding_count)
		return;
	mark = clear_verdict(&verdict, run->disk, run->checkup);
	markup(to, "<div class=\"verdict\"><h3><b>%s</b> %s: %s</h3></div>\n",
	       mark, run->label, words_text(&verdict));
}

static void put_events(FILE *to, const struct run *run)
{
	const struct snapshot *total = &run->capture->total;
	const struct event *event;
	bool open = false;

	if (!total->has_events)
		markup(to,
		       "<p>Events were not recorded: that takes root.</p>\n");
	for_each(event, total->events, total->event_count) {
		WORDS(text);

		if (strcmp(event->disk, run->disk->name) != 0)
			continue;
		if (!open)
			markup(to, "<details><summary>Events%s</summary>\n",
			       total->events_dropped ?
				       " (the latest and the slowest)" :
				       "");
		open = true;
		markup(to, "<p class=\"item\"><small>%s</small> %s %s</p>\n",
		       time_local(event->time_ns).text,
		       event_kind_name(event->kind),
		       event_describe(&text, event, SIZE_MAX));
	}
	if (open)
		markup(to, "</details>\n");
}

static void put_run(FILE *to, const struct run *run, bool compared)
{
	const struct teller teller = { put_listed, .data = to };
	const struct disk *disk = run->disk;
	WORDS(link);

	markup(to, "<section><h2>%s</h2>\n", run->label);
	tell_capture(&teller, run);
	if (compared)
		tell_program(&teller, run->capture);
	if (disk->link.type != LINK_NONE)
		put_sentence(disk->name, link_answer(&link, &disk->link, "  "),
			     to);
	tell_gaps(&teller, run->capture, disk, disk->name);
	put_figures(to, run->disk);
	tell_slowdowns(&teller, run->judgement, disk, disk->name, true);
	tell_owners(&teller, run->capture, disk);
	draw_course(to, run);
	put_events(to, run);
	markup(to, "</section>\n");
}

static void put_curves(FILE *to, const struct comparison *comparison)
{
	enum blklat_op op;

	markup(to, "<div class=\"abreast\">\n");
	for_each_op(op)
		draw_percentiles(to, comparison, op);
	markup(to, "</div>\n");
}

void report_html(FILE *to, const struct comparison *comparison)
{
	const struct teller teller = { put_sentence, .data = to };
	const struct run *run;

	put_head(to, comparison);
	if (comparison->across)
		markup(to, "<h1>%s compared</h1>\n",
		       counted(comparison->capture_count, "capture").text);
	else
		markup(to, "<h1>%s</h1>\n",
		       basename(comparison->captures->name));
	if (!comparison->across)
		tell_program(&teller, comparison->captures);
	tell_outcome(&teller, comparison);
	for_each_run(run, comparison)
		if (checkup_has_fault(run->checkup))
			put_verdict(to, run);
	for_each_run(run, comparison)
		if (!checkup_has_fault(run->checkup))
			put_verdict(to, run);

	if (comparison->across)
		put_curves(to, comparison);
	for_each_run(run, comparison)
		put_run(to, run, comparison->across);
	if (!comparison->across)
		put_curves(to, comparison);
	markup(to, "<h2>All figures</h2>\n");
	put_table(to, comparison);
	markup(to,
	       "<footer>By blklat %s. The table's times are in the device unless called total, and MB is a million bytes.</footer>\n</body></html>\n",
	       BLKLAT_VERSION);
}
