/*
 * Every cause, in order of precedence: of those that claim a moment, the earliest wins. Causes in
 * the machine and the kernel come first, then those between threads, then a thread's own doing.
 * This file is included once for each meaning of CAUSE(id, name).
 */
CAUSE(CAUSE_STOPPED, stopped)
CAUSE(CAUSE_STEAL, steal)
CAUSE(CAUSE_IRQ_OFF, irq_off)
CAUSE(CAUSE_SLOW_DEVICE, slow_device)
CAUSE(CAUSE_FILE_LOCK, file_lock)
CAUSE(CAUSE_LOCK, lock)
CAUSE(CAUSE_OWN_SLEEP, own_sleep)
