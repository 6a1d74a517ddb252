// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/print.h"
#include "base/units.h"
#include "source/family.h"
#include "source/sysfs.h"

/* Also for members and threads, which begin with theirs. */
static int by_pid(const void *a, const void *b)
{
	return *(const pid_t *)a - *(const pid_t *)b;
}

static void *find_pid(pid_t pid, const void *sorted, size_t count, size_t size)
{
	return count ? bsearch(&pid, sorted, count, size, by_pid) : NULL;
}

static void sort_by_pid(void *array, size_t count, size_t size)
{
	if (count)
		qsort(array, count, size, by_pid);
}

static bool has_pid(const struct pids *pids, pid_t pid)
{
	return find_pid(pid, pids->list, pids->count, sizeof(pid));
}

static void pids_free(struct pids *pids)
{
	free(pids->list);
}

static struct pids pids_in(const char *path)
{
	DIR *directory = opendir(path);
	const struct dirent *entry;
	struct pids pids = {};
	pid_t pid;

	if (!directory)
		return pids;
	while ((entry = readdir(directory))) {
		pid = (pid_t)strtol(entry->d_name, NULL, 10);
		if (pid > 0)
			*APPEND(pids.list, pids.count) = pid;
	}
	closedir(directory);
	sort_by_pid(pids.list, pids.count, sizeof(pid));
	return pids;
}

static struct pids children_of(pid_t pid, pid_t thread)
{
	char *text = sysfs_read_whole("/proc/%d/task/%d/children", pid, thread);
	struct pids children = {};
	char *rest = text;
	pid_t child;

	while (rest && (child = (pid_t)strtol(rest, &rest, 10)))
		*APPEND(children.list, children.count) = child;
	free(text);
	sort_by_pid(children.list, children.count, sizeof(child));
	return children;
}

static pid_t status_number(const char *status, const char *key)
{
	const char *line = strstr(status, key);

	return line ? (pid_t)strtol(line + strlen(key), NULL, 10) : 0;
}

int family_check_root(pid_t pid)
{
	struct label path = label("/proc/%d/status", pid);
	struct stat file;
	char status[4096];
	pid_t process;

	sysfs_read_all(status, sizeof(status), "%s", path.text);
	process = status_number(status, "\nTgid:");
	if (!process || process == getpid() || stat(path.text, &file) ||
	    (strstr(status, "\nState:\tZ") &&
	     status_number(status, "\nThreads:") == 1)) {
		fail("there is no process %d to watch, or it has ended", pid);
		return remedy("Find its pid with \"pgrep -a NAME\".");
	}
	if (process != pid) {
		fail("%d is a thread of process %d", pid, process);
		return remedy("Use --pid %d, which takes in all its threads.",
			      process);
	}
	if (!geteuid() || file.st_uid == geteuid())
		return 0;
	fail("only root can see what process %d waits for: it is another user's, or protected",
	     pid);
	return remedy("Run it again with sudo.");
}

struct member *family_find(const struct family *family, pid_t pid)
{
	struct member *member =
		find_pid(pid, family->members, family->sorted, sizeof(*member));

	for (size_t i = family->sorted; !member && i < family->count; i++)
		if (family->members[i].pid == pid)
			member = &family->members[i];
	return member;
}

/* We may be a descendant of the program ourselves, as of a shell. */
static bool adopt(struct family *family, pid_t pid)
{
	if (family_find(family, pid) || pid == getpid())
		return false;
	APPEND(family->members, family->count)->pid = pid;
	return true;
}

static bool is_of_command(const struct family *family, pid_t our_child)
{
	return family->root == getpid() && !is_aside(our_child) &&
	       !has_pid(&family->inherited, our_child);
}

void family_open(struct family *family, pid_t root)
{
	*family = (struct family){
		.root = root,
		.scans = !sysfs_exists("/proc/thread-self/children"),
	};
	if (adopt(family, root))
		return;
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	family->inherited = children_of(root, root);
	if (family->scans)
		family->scanned = pids_in("/proc");
}

bool family_may_have_inherited(const struct family *family)
{
	const pid_t *child;

	for_each(child, family->inherited.list, family->inherited.count)
		if (!is_aside(*child))
			return true;
	return family->scans;
}

/* Without CONFIG_PROC_CHILDREN, ask each new process for its parent. */
static void scan(struct family *family)
{
	struct pids all = pids_in("/proc");
	pid_t *parents = alloc_zeroed(all.count + 1, sizeof(*parents));
	char status[512];
	bool grew = true;

	for (size_t i = 0; i < all.count; i++) {
		if (has_pid(&family->scanned, all.list[i]))
			continue;
		sysfs_read_all(status, sizeof(status), "/proc/%d/status",
			       all.list[i]);
		parents[i] = status_number(status, "\nPPid:");
		if (parents[i] == getpid() &&
		    is_of_command(family, all.list[i]))
			adopt(family, all.list[i]);
	}
	/* Pids wrap, so a child can come before its parent. */
	while (grew) {
		grew = false;
		for (size_t i = 0; i < all.count; i++)
			if (parents[i] && family_find(family, parents[i]))
				grew |= adopt(family, all.list[i]);
	}
	free(parents);
	pids_free(&family->scanned);
	family->scanned = all;
}

void family_begin_walk(struct family *family)
{
	SCOPED(pids, ours) = {};
	const pid_t *child;

	if (family->scans)
		scan(family);
	else if (family->root == getpid())
		ours = children_of(family->root, family->root);
	for_each(child, ours.list, ours.count)
		if (is_of_command(family, *child))
			adopt(family, *child);
}

void family_adopt_children(struct family *family, pid_t pid, pid_t thread)
{
	SCOPED(pids, children) = children_of(pid, thread);
	const pid_t *child;

	for_each(child, children.list, children.count)
		adopt(family, *child);
}

void family_end_walk(struct family *family)
{
	struct member *member;
	size_t kept = 0;

	for_each(member, family->members, family->count)
		if (member->thread_count)
			family->members[kept++] = *member;
		else
			free(member->threads);
	if (family->count > family->sorted)
		sort_by_pid(family->members, kept, sizeof(*member));
	family->count = kept;
	family->sorted = kept;
}

void member_list_threads(struct member *member)
{
	SCOPED(pids, ids) = pids_in(label("/proc/%d/task", member->pid).text);
	size_t known = member->thread_count;
	const pid_t *id;

	for_each(id, ids.list, ids.count)
		if (!find_pid(*id, member->threads, known,
			      sizeof(*member->threads)))
			APPEND(member->threads, member->thread_count)->id = *id;
	if (member->thread_count > known)
		sort_by_pid(member->threads, member->thread_count,
			    sizeof(*member->threads));
}

void family_reap(pid_t command)
{
	for (;;) {
		siginfo_t ended = {};

		waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
		if (!ended.si_pid || ended.si_pid == command ||
		    is_aside(ended.si_pid))
			return;
		waitpid(ended.si_pid, NULL, 0);
	}
}

void family_free(struct family *family)
{
	while (family->count)
		free(family->members[--family->count].threads);
	free(family->members);
	pids_free(&family->inherited);
	pids_free(&family->scanned);
}
