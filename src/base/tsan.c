/*
 * GLib's locks are bare futexes, which ThreadSanitizer cannot see. In a GCC build with it, these
 * wrappers of GLib's functions report each lock and unlock.
 */
#include <glib.h>

#ifdef __SANITIZE_THREAD__
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

static void (*real_lock)(GMutex *);
static void (*real_unlock)(GMutex *);
static void (*real_wait)(GCond *, GMutex *);

__attribute__((constructor)) static void find_glib(void)
{
	*(void **)&real_lock = dlsym(RTLD_NEXT, "g_mutex_lock");
	*(void **)&real_unlock = dlsym(RTLD_NEXT, "g_mutex_unlock");
	*(void **)&real_wait = dlsym(RTLD_NEXT, "g_cond_wait");
}

void g_mutex_lock(GMutex *mutex)
{
	real_lock(mutex);
	__tsan_acquire(mutex);
}

void g_mutex_unlock(GMutex *mutex)
{
	__tsan_release(mutex);
	real_unlock(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
	__tsan_release(mutex);
	real_wait(cond, mutex);
	__tsan_acquire(mutex);
}
#endif
