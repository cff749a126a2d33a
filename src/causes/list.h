/*
 * Every cause, in order of precedence: of those that claim a moment, the earliest wins. Causes in
 * the machine and the kernel come first, then those between threads, then a thread's own doing.
 * This file is included once for each meaning of CAUSE(id, name).
 */
CAUSE(CAUSE_SUSPEND, suspend)
CAUSE(CAUSE_OOM_KILL, oom_kill)
CAUSE(CAUSE_KILLED, killed)
CAUSE(CAUSE_FROZEN, frozen)
CAUSE(CAUSE_STOPPED, stopped)
CAUSE(CAUSE_FS_FROZEN, fs_frozen)
CAUSE(CAUSE_STEAL, steal)
CAUSE(CAUSE_CPU_QUOTA, cpu_quota)
CAUSE(CAUSE_IRQ_OFF, irq_off)
CAUSE(CAUSE_INTERRUPTS, interrupts)
CAUSE(CAUSE_CPU_AFFINITY, cpu_affinity)
CAUSE(CAUSE_CPU_CONTENTION, cpu_contention)
CAUSE(CAUSE_RECLAIM, reclaim)
CAUSE(CAUSE_SWAP_IN, swap_in)
CAUSE(CAUSE_PAGE_FAULT, page_fault)
CAUSE(CAUSE_DIRTY_THROTTLE, dirty_throttle)
CAUSE(CAUSE_DISK_QUEUE, disk_queue)
CAUSE(CAUSE_SLOW_DEVICE, slow_device)
CAUSE(CAUSE_KERNEL_LOCK, kernel_lock)
CAUSE(CAUSE_FILE_LOCK, file_lock)
CAUSE(CAUSE_LOCK, lock)
CAUSE(CAUSE_OWN_SLEEP, own_sleep)
