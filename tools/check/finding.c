// SPDX-License-Identifier: GPL-2.0-only
/* Raising findings, and settling which is the cause of which. */
#include <stdlib.h>
#include <string.h>

#include "check/rules.h"

struct claim {
	size_t cause;
	const char *symptoms;
	uint64_t from_ns;
	uint64_t to_ns;
};

const char *severity_name(enum severity severity)
{
	static const char *const names[] = { "info", "warning", "error" };

	return names[severity];
}

void raise_finding(struct exam *exam, const char *id, enum severity severity,
		   const char *evidence, ...)
{
	struct checkup *checkup = exam->checkup;
	struct finding *finding =
		APPEND(checkup->findings, checkup->finding_count);

	finding->id = id;
	finding->severity = severity;
	WORDS_FORMAT(&finding->text, evidence);
}

static struct finding *just_raised(const struct exam *exam)
{
	return &exam->checkup->findings[exam->checkup->finding_count - 1];
}

void cite(struct exam *exam, const char *evidence, ...)
{
	WORDS_FORMAT(&just_raised(exam)->text, evidence);
}

void advise(struct exam *exam, const char *advice, ...)
{
	WORDS_FORMAT(&just_raised(exam)->advice, advice);
}

void happened(struct exam *exam, uint64_t from_ns, uint64_t to_ns)
{
	just_raised(exam)->from_ns = from_ns;
	just_raised(exam)->to_ns = to_ns;
}

void explains(struct exam *exam, const char *ids, uint64_t from_ns,
	      uint64_t to_ns)
{
	size_t cause = exam->checkup->finding_count - 1;

	*APPEND(exam->claims, exam->claim_count) =
		(struct claim){ cause, ids, from_ns, to_ns };
}

bool is_among(const char *id, const char *ids)
{
	for (const char *at = ids; (at = strstr(at, id)); at++)
		if ((at == ids || at[-1] == ' ') &&
		    strcspn(at, " ") == strlen(id))
			return true;
	return false;
}

const struct finding *find_among(const struct checkup *checkup, const char *ids)
{
	const struct finding *finding;

	for_each_finding(finding, checkup)
		if (is_among(finding->id, ids))
			return finding;
	return NULL;
}

static struct finding *cause_of(const struct exam *exam,
				const struct finding *finding)
{
	const struct claim *claim;

	for_each(claim, exam->claims, exam->claim_count)
		if (is_among(finding->id, claim->symptoms) &&
		    (!finding->to_ns || (finding->from_ns >= claim->from_ns &&
					 finding->to_ns <= claim->to_ns)))
			return &exam->checkup->findings[claim->cause];
	return NULL;
}

bool is_claimed(const struct exam *exam, uint64_t time_ns)
{
	return cause_of(exam,
			&(struct finding){ "slow-requests", .from_ns = time_ns,
					   .to_ns = time_ns });
}

/* NULL if it has none, or if the claims go round in a circle. */
static struct finding *first_cause(const struct exam *exam,
				   const struct finding *finding)
{
	struct finding *cause = cause_of(exam, finding);
	size_t left = exam->claim_count;

	while (cause && cause_of(exam, cause))
		cause = left-- ? cause_of(exam, cause) : NULL;
	return cause;
}

static unsigned int rank(const struct finding *finding)
{
	return 2 * finding->severity + !finding->explained_by;
}

/* Stable, so that findings of one severity stay in the order of the rules. */
static void sort_worst_first(struct checkup *checkup)
{
	struct finding *findings = checkup->findings, moved;
	size_t i, to;

	for (i = 1; i < checkup->finding_count; i++) {
		moved = findings[i];
		for (to = i; to && rank(&findings[to - 1]) < rank(&moved); to--)
			findings[to] = findings[to - 1];
		findings[to] = moved;
	}
}

void settle_findings(struct exam *exam)
{
	struct finding *finding, *cause;

	for_each_finding(finding, exam->checkup) {
		cause = first_cause(exam, finding);
		if (!cause)
			continue;
		finding->explained_by = cause->id;
		words_clear(&finding->advice);
		words_say(&cause->symptoms, "%s%s [%s]",
			  cause->symptoms.length ? "" : "It explains this: ",
			  words_text(&finding->text), finding->id);
		if (cause->severity < finding->severity)
			cause->severity = finding->severity;
	}
	free(exam->claims);
	sort_worst_first(exam->checkup);
}

bool finding_names_cause(const struct finding *finding)
{
	return is_among(
		finding->id,
		"crowded step-down slow-region held-above queue-settings resets timeouts");
}
