# SPDX-License-Identifier: GPL-2.0-only
# The debug kernel's one change. nvme freezes its queues in one task and thaws
# them in another, and in 6.12 does not tell lockdep so: every timeout and every
# suspend would be reported. These variants differ in that annotation alone.
s/\<blk_freeze_queue_start(/blk_freeze_queue_start_non_owner(/
/^void nvme_unfreeze(/,/^}/s/\<blk_mq_unfreeze_queue(/blk_mq_unfreeze_queue_non_owner(/
