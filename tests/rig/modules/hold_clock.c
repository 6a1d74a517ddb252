// SPDX-License-Identifier: GPL-2.0-only
/*
 * Under icount, keep the clock still while the guest waits for the host's files.
 *
 * QEMU takes a CPU that halts straight to its next timer, so that seconds could
 * pass in one 9p request. Instead the CPU waits here until the host has
 * answered, with an instruction that takes the guest a nanosecond and the
 * emulator hundreds.
 */
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/virtio.h>
#include <linux/virtio_ids.h>
#include <linux/virtio_ring.h>
#include <trace/events/power.h>

#ifdef CONFIG_X86
#define LEAVE_CPU_LOOP "pause"
#else
#define LEAVE_CPU_LOOP "yield"
#endif

/* The root and the share. */
static const struct vring *rings[2];
static unsigned int ring_count;

static bool is_answered(const struct vring *ring)
{
	return READ_ONCE(ring->used->idx) == READ_ONCE(ring->avail->idx);
}

static void wait_for_host(void *unused, unsigned int state, unsigned int cpu)
{
	if (state == PWR_EVENT_EXIT)
		return;
	for (unsigned int i = 0; i < ring_count; i++)
		while (!is_answered(rings[i]))
			asm volatile(".rept 32\n" LEAVE_CPU_LOOP "\n.endr");
}

static int add_ring(struct device *dev, void *unused)
{
	struct virtio_device *vdev;

	if (!dev->bus || strcmp(dev->bus->name, "virtio"))
		return 0;
	vdev = dev_to_virtio(dev);
	if (vdev->id.device == VIRTIO_ID_9P && ring_count < ARRAY_SIZE(rings))
		rings[ring_count++] = virtqueue_get_vring(
			list_first_entry(&vdev->vqs, struct virtqueue, list));
	return 0;
}

static int __init hold_clock_init(void)
{
	struct pci_dev *pdev = NULL;

	for_each_pci_dev(pdev)
		device_for_each_child(&pdev->dev, NULL, add_ring);
	if (!ring_count)
		return -ENODEV;
	return register_trace_cpu_idle(wait_for_host, NULL);
}
module_init(hold_clock_init);

MODULE_DESCRIPTION("Keep an icount guest's clock still during 9p requests");
MODULE_LICENSE("GPL");
