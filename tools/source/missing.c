// SPDX-License-Identifier: GPL-2.0-only
/*
 * Why the module cannot be asked, and what to do about it.
 *
 * Asking for the netlink family has the kernel load the module, whoever asks.
 * When that fails the kernel does not say why, so look for what is in the way.
 */
#include <errno.h>
#include <limits.h>
#include <linux/capability.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/print.h"
#include "base/units.h"
#include "base/words.h"
#include "source/module.h"
#include "source/sysfs.h"
#include "version.h"

#define NOT_LOADED "the module is not loaded: "

static const struct system {
	bool old, hopeless;
	const char *file, *holds, *arch, *release;
	const char *headers, *image, *compiler, *advice;
} systems[] = {
#include "systems.def"
};

/* @path may be binary, but @text may not span a zero byte. */
static bool file_contains(const char *path, const char *text)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *part = NULL;
	size_t size = 0;

	if (!file)
		return false;
	while (!found && getdelim(&part, &size, '\0', file) > 0)
		found = strstr(part, text);
	free(part);
	fclose(file);
	return found;
}

/* "make" leaves the module beside the program. */
static bool is_built_beside(const char *release, char path[PATH_MAX])
{
	char program[PATH_MAX], vermagic[128];

	if (!realpath("/proc/self/exe", program))
		return false;
	*strrchr(program, '/') = '\0';
	snprintf(path, PATH_MAX, "%s/blklat.ko", program);
	snprintf(vermagic, sizeof(vermagic), "vermagic=%s ", release);
	return file_contains(path, vermagic);
}

static bool wants_signatures(void)
{
	static const char lockdown[] = "/sys/kernel/security/lockdown";

	return file_contains("/sys/module/module/parameters/sig_enforce",
			     "Y") ||
	       file_contains(lockdown, "[integrity]") ||
	       file_contains(lockdown, "[confidentiality]");
}

static bool is_in_dkms(void)
{
	return sysfs_exists("/var/lib/dkms/blklat");
}

static int advise_build(const char *opening)
{
	if (is_in_dkms())
		return remedy("%s \"sudo dkms autoinstall\".", opening);
	return remedy(
		"%s \"sudo make install\" in blklat's source tree, or \"make run\" to try it without installing.",
		opening);
}

/* The first word that @command prints with @operand, or "". */
static struct label ask_dpkg(const char *command, const char *operand)
{
	struct label word = {};
	FILE *output;
	WORDS(line);

	words_add(&line, "%s %s 2>/dev/null", command, operand);
	/* NOLINTNEXTLINE(cert-env33-c): the table admits only plain names. */
	output = popen(words_text(&line), "re");
	if (!output)
		return word;
	if (fscanf(output, "%47s", word.text) != 1)
		*word.text = '\0';
	pclose(output);
	return word;
}

static bool has_file(const struct system *row)
{
	return row->holds ? file_contains(row->file, row->holds) :
			    !access(row->file, F_OK);
}

static bool applies(const struct system *row, const char *release,
		    regmatch_t match[2])
{
	regex_t pattern;
	bool matches;

	if (row->old != (strverscmp(release, "6.1") < 0) ||
	    (row->file && !has_file(row)) ||
	    (row->arch &&
	     strcmp(row->arch, ask_dpkg("dpkg", "--print-architecture").text) !=
		     0) ||
	    regcomp(&pattern, row->release ?: "^", REG_EXTENDED))
		return false;
	matches = !regexec(&pattern, release, 2, match, 0);
	regfree(&pattern);
	return matches;
}

/* Returns a row's @text with %r and %f filled in, until the next call. */
static const char *fill_in(const char *text, const char *release,
			   regmatch_t flavour)
{
	static struct words words;

	for (words_clear(&words); *text; text++)
		if (*text != '%')
			words_add(&words, "%c", *text);
		else if (*++text == 'r')
			words_add(&words, "%s", release);
		else
			words_add(&words, "%.*s", flavour.rm_eo - flavour.rm_so,
				  release + flavour.rm_so);
	return words_text(&words);
}

static int explain_not_built(const char *release)
{
	const struct system *row = systems;
	struct label pin = {};
	regmatch_t match[2];

	while (!applies(row, release, match))
		row++;
	if (row->old || row->hopeless) {
		fail(NOT_LOADED "it cannot be built here for Linux %s%s",
		     release, row->old ? ": it needs Linux 6.1 or later" : "");
		remedy("%s", fill_in(row->advice, release, match[1]));
		return remedy("Meanwhile \"blklat link\" needs no module.");
	}
	if (sysfs_exists("/lib/modules/%s/build/Makefile", release)) {
		fail(NOT_LOADED "it is not built for this kernel, %s", release);
		return advise_build("Run");
	}

	fail(NOT_LOADED "the headers to build it for Linux %s are missing",
	     release);
	if (row->image)
		pin = ask_dpkg("dpkg-query -Wf '=${Version}'",
			       fill_in(row->image, release, match[1]));
	if (row->headers)
		remedy("Install them with \"sudo apt install %s%s%s%s\".",
		       fill_in(row->headers, release, match[1]), pin.text,
		       row->compiler ? " " : "", row->compiler ?: "");
	if (row->advice)
		remedy("%s", fill_in(row->advice, release, match[1]));
	return advise_build("Then run");
}

static int explain_unsigned(void)
{
	/* Ubuntu's DKMS signs with the system's own key. */
	const char *key = file_contains("/etc/os-release", "ubuntu") ?
				  "/var/lib/shim-signed/mok/MOK.der" :
				  "/var/lib/dkms/mok.pub";

	fail(NOT_LOADED
	     "as under Secure Boot, the kernel wants a signature by a key that it trusts");
	if (!is_in_dkms())
		remedy("Install the packages dkms and openssl, then run \"sudo make install\" in blklat's source tree.");
	return remedy(
		"DKMS signs what it builds. Enrol its key with \"sudo mokutil --import %s\", reboot, and choose \"Enroll MOK\".",
		key);
}

/* @file is NULL for a module that is installed. */
static int explain_loadable(const char *file)
{
	const char *sudo = geteuid() ? "sudo " : "";

	if (geteuid())
		fail(NOT_LOADED "only root can load it, and you are not root");
	else if (file)
		fail(NOT_LOADED "it is built, but not installed");
	else
		fail(NOT_LOADED "it is installed, but did not load by itself");

	if (file)
		return remedy("Load it with \"%sinsmod %s\".", sudo, file);
	return remedy(
		"Load it with \"%smodprobe blklat\". If that fails, \"%sdmesg\" says why.",
		sudo, sudo);
}

static int explain_unreadable(const char *index)
{
	fail(NOT_LOADED
	     "whether it is installed is in %s, which you may not read",
	     index);
	return remedy(
		"Run blklat with sudo, which will load it or say why not.");
}

static int explain_missing_module(void)
{
	struct utsname system = {};
	char beside[PATH_MAX];
	long long disabled;
	bool installed;
	WORDS(index);

	if (!sysfs_read_number(&disabled,
			       "/proc/sys/kernel/modules_disabled") ||
	    disabled) {
		fail(NOT_LOADED
		     "this kernel takes no modules, by its build or by kernel.modules_disabled");
		return remedy(
			"Boot one that does, or see blklat in a guest with \"make demo\" in its source tree.");
	}
	/* What a container has in /lib/modules says nothing of its host. */
	if (!prctl(PR_CAPBSET_READ, CAP_SYS_MODULE)) {
		fail(NOT_LOADED
		     "nothing in this container or sandbox can load it");
		return remedy(
			"Run blklat on the host, which will load it or say why not.");
	}

	uname(&system);
	words_add(&index, "/lib/modules/%s/modules.dep", system.release);
	installed = file_contains(words_text(&index), "/blklat.ko");
	if (!installed && !is_built_beside(system.release, beside))
		return access(words_text(&index), R_OK) && errno == EACCES ?
			       explain_unreadable(words_text(&index)) :
			       explain_not_built(system.release);
	if (wants_signatures())
		return explain_unsigned();
	return explain_loadable(installed ? NULL : beside);
}

int module_explain(int error)
{
	switch (error) {
	case -ENOENT:
		return explain_missing_module();
	case -EOPNOTSUPP:
		fail("the loaded module is too old for blklat %s to read",
		     BLKLAT_VERSION);
		return remedy(
			"Load the one that came with this program: \"sudo rmmod blklat && sudo modprobe blklat\". That clears its counts.");
	case -EPROTO:
		fail("the loaded module is of a version that blklat %s cannot read",
		     BLKLAT_VERSION);
		return remedy(
			"Install the module and this program from the same release, then run \"sudo rmmod blklat\" and try again.");
	case -EPERM:
		fail("not permitted: this needs root (CAP_SYS_ADMIN)");
		return remedy("Run it again with sudo.");
	case -ENODEV:
		fail("the disk has just gone away");
		return remedy("Run \"blklat\" to list the disks.");
	case -ENOMEM:
		fail("the kernel is out of memory");
		return remedy("Free some, then try again.");
	default:
		fail("cannot talk to the module: %s", strerror(-error));
		return remedy(
			"Try again. If it persists, \"sudo dmesg\" may say why; a sandbox must allow netlink sockets.");
	}
}
