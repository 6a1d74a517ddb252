/* SPDX-License-Identifier: GPL-2.0-only */
/* All that differs between kernels. Kbuild derives HAVE_* from features/. */
#ifndef BLKLAT_COMPAT_H
#define BLKLAT_COMPAT_H

#include <linux/blk-cgroup.h>
#include <linux/blkdev.h>
#include <linux/cgroup.h>
#include <linux/pm_runtime.h>

#include "features.h"

static inline struct gendisk *compat_alloc_disk(void)
{
#ifdef HAVE_ALLOC_DISK_LIMITS
	return blk_alloc_disk(NULL, NUMA_NO_NODE);
#else
	return blk_alloc_disk(NUMA_NO_NODE) ?: ERR_PTR(-ENOMEM);
#endif
}

#ifdef HAVE_PLAIN_CLASS_CALLBACKS
#define COMPAT_CLASS_ARGS(dev) struct device *dev
#else
#define COMPAT_CLASS_ARGS(dev) struct device *dev, struct class_interface *intf
#endif

static inline int compat_pm_get_if_active(struct device *dev)
{
#ifdef HAVE_PLAIN_GET_IF_ACTIVE
	return pm_runtime_get_if_active(dev);
#else
	return pm_runtime_get_if_active(dev, true);
#endif
}

/* Of these, the kernel has no stubs for a build without cgroups. */
#ifdef CONFIG_CGROUPS
#define compat_task_cgroup task_dfl_cgroup
#define compat_cgroup_tryget cgroup_tryget
#define compat_cgroup_put cgroup_put
#define compat_cgroup_id cgroup_id
#define compat_cgroup_path cgroup_path

/* NULL unless it is in the same hierarchy as @unified. */
static inline struct cgroup *compat_bio_cgroup(struct bio *bio,
					       const struct cgroup *unified)
{
	struct cgroup_subsys_state *css = bio_blkcg_css(bio);

	return css && css->cgroup->root == unified->root ? css->cgroup : NULL;
}
#else
struct cgroup;

static inline struct cgroup *compat_task_cgroup(struct task_struct *task)
{
	return NULL;
}

static inline bool compat_cgroup_tryget(struct cgroup *cgroup)
{
	return false;
}

static inline void compat_cgroup_put(struct cgroup *cgroup)
{
}

static inline u64 compat_cgroup_id(const struct cgroup *cgroup)
{
	return 0;
}

static inline int compat_cgroup_path(struct cgroup *cgroup, char *path,
				     size_t size)
{
	return -ENOENT;
}

static inline struct cgroup *compat_bio_cgroup(struct bio *bio,
					       const struct cgroup *unified)
{
	return NULL;
}
#endif

#endif
