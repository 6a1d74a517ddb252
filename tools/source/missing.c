// SPDX-License-Identifier: GPL-2.0-only
/*
 * Asking for the netlink family has the kernel load the module, whoever asks.
 * When that fails the kernel does not say why, so look for what is in the way.
 */
#include <limits.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/print.h"
#include "source/missing.h"
#include "source/sysfs.h"

#define NOT_LOADED "the module is not loaded: "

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

static bool takes_modules(void)
{
	long long disabled;

	return sysfs_read_number(&disabled,
				 "/proc/sys/kernel/modules_disabled") &&
	       !disabled;
}

static bool is_installed(const char *release)
{
	char index[PATH_MAX];

	snprintf(index, sizeof(index), "/lib/modules/%s/modules.dep", release);
	return file_contains(index, "/blklat.ko");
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

static int explain_no_headers(const char *release)
{
	/* As in 6.12.47+rpt-rpi-2712, and before that 6.1.21-v8+. */
	const char *pi_flavour = strstr(release, "-rpi-");
	bool old_pi = sysfs_exists("/etc/rpi-issue") &&
		      release[strlen(release) - 1] == '+';

	fail(NOT_LOADED "the headers to build it for Linux %s are missing",
	     release);
	if (old_pi)
		remedy("Install them with \"sudo apt install raspberrypi-kernel-headers\".");
	else if (sysfs_exists("/etc/debian_version"))
		remedy("Install them with \"sudo apt install linux-headers-%s\".",
		       release);
	else
		remedy("Install them: the package is often called kernel-devel or linux-headers.");
	if (pi_flavour)
		remedy("The package linux-headers%s brings those of each new kernel.",
		       pi_flavour);
	return advise_build("Then run");
}

static int explain_not_built(const char *release)
{
	if (!sysfs_exists("/lib/modules/%s/build/Makefile", release))
		return explain_no_headers(release);
	fail(NOT_LOADED "it is not built for this kernel, %s", release);
	return advise_build("Run");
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

int explain_missing_module(void)
{
	struct utsname system = {};
	char beside[PATH_MAX];
	bool installed;

	if (!takes_modules()) {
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
	installed = is_installed(system.release);
	if (!installed && !is_built_beside(system.release, beside))
		return explain_not_built(system.release);
	if (wants_signatures())
		return explain_unsigned();
	return explain_loadable(installed ? NULL : beside);
}
