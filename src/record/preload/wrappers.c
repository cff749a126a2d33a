/*
 * Stands in for libc's blocking functions. libc's calls to itself cannot be intercepted, so each
 * public entry point has a wrapper. A wrapper gets its symbol from an assembler label, which keeps
 * it clear of the renaming and the inline versions in libc's headers.
 */
#include "record/preload/stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/types.h>

#define EXPORT_AS(name) __asm__(#name) __attribute__((visibility("default")))

/* Looks up on first use, since other libraries' constructors may run before this one's. */
static void *find_next(void *_Atomic *cache, const char *name)
{
	void *function = atomic_load_explicit(cache, memory_order_relaxed);

	if (function)
		return function;
	int saved_errno = errno;

#if defined(__GLIBC__) && (defined(__x86_64__) || defined(__i386__) || defined(__powerpc__))
	/* An older glibc's dlsym gives the version for an obsolete layout of pthread_cond_t. */
	if (strcmp(name, "pthread_cond_wait") == 0 || strcmp(name, "pthread_cond_timedwait") == 0)
		function = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
#endif
	if (!function)
		function = dlsym(RTLD_NEXT, name);
	atomic_store_explicit(cache, function, memory_order_relaxed);
	errno = saved_errno;
	return function;
}

pid_t fork_wrapper(void) EXPORT_AS(fork);

pid_t fork_wrapper(void)
{
	static void *_Atomic cache;
	pid_t (*next)(void) = find_next(&cache, "fork");
	pid_t child = next();

	/* Both processes return here with the same stack, so only the parent reports it. */
	if (child > 0)
		stack_emit("fork", 0, __builtin_return_address(0));
	return child;
}

#define WRAP(type, name, parameters, arguments)                                                    \
	type name##_wrapper parameters EXPORT_AS(name);                                            \
	type name##_wrapper parameters                                                             \
	{                                                                                          \
		static void *_Atomic cache;                                                        \
		__typeof__(name##_wrapper) *next = find_next(&cache, #name);                       \
		uint64_t begin = stack_begin();                                                    \
		type result = next arguments;                                                      \
                                                                                                   \
		stack_end(#name, begin, __builtin_return_address(0));                              \
		return result;                                                                     \
	}

/* Sleeps. */
WRAP(unsigned, sleep, (unsigned a), (a))
WRAP(int, usleep, (unsigned a), (a))
WRAP(int, nanosleep, (void *a, void *b), (a, b))
WRAP(int, clock_nanosleep, (int a, int b, void *c, void *d), (a, b, c, d))
WRAP(int, pause, (void), ())
WRAP(int, sigsuspend, (void *a), (a))
WRAP(int, sigwait, (void *a, void *b), (a, b))
WRAP(int, sigwaitinfo, (void *a, void *b), (a, b))
WRAP(int, sigtimedwait, (void *a, void *b, void *c), (a, b, c))

/* Files. */
WRAP(ssize_t, read, (int a, void *b, size_t c), (a, b, c))
WRAP(ssize_t, write, (int a, void *b, size_t c), (a, b, c))
WRAP(ssize_t, readv, (int a, void *b, int c), (a, b, c))
WRAP(ssize_t, writev, (int a, void *b, int c), (a, b, c))
WRAP(ssize_t, pread, (int a, void *b, size_t c, long d), (a, b, c, d))
WRAP(ssize_t, pwrite, (int a, void *b, size_t c, long d), (a, b, c, d))
WRAP(ssize_t, pread64, (int a, void *b, size_t c, int64_t d), (a, b, c, d))
WRAP(ssize_t, preadv, (int a, void *b, int c, long d), (a, b, c, d))
WRAP(ssize_t, pwritev, (int a, void *b, int c, long d), (a, b, c, d))
WRAP(ssize_t, preadv64, (int a, void *b, int c, int64_t d), (a, b, c, d))
WRAP(ssize_t, pwritev64, (int a, void *b, int c, int64_t d), (a, b, c, d))
WRAP(ssize_t, preadv2, (int a, void *b, int c, long d, int e), (a, b, c, d, e))
WRAP(ssize_t, pwritev2, (int a, void *b, int c, long d, int e), (a, b, c, d, e))
WRAP(ssize_t, preadv64v2, (int a, void *b, int c, int64_t d, int e), (a, b, c, d, e))
WRAP(ssize_t, pwritev64v2, (int a, void *b, int c, int64_t d, int e), (a, b, c, d, e))
WRAP(ssize_t, pwrite64, (int a, void *b, size_t c, int64_t d), (a, b, c, d))
WRAP(int, fsync, (int a), (a))
WRAP(int, fdatasync, (int a), (a))
WRAP(int, msync, (void *a, size_t b, int c), (a, b, c))
WRAP(int, flock, (int a, int b), (a, b))

/* Streams. */
WRAP(size_t, fread, (void *a, size_t b, size_t c, void *d), (a, b, c, d))
WRAP(size_t, fwrite, (void *a, size_t b, size_t c, void *d), (a, b, c, d))
WRAP(void *, fgets, (void *a, int b, void *c), (a, b, c))
WRAP(ssize_t, getline, (void *a, void *b, void *c), (a, b, c))
WRAP(ssize_t, getdelim, (void *a, void *b, int c, void *d), (a, b, c, d))
WRAP(ssize_t, __getdelim, (void *a, void *b, int c, void *d), (a, b, c, d))
WRAP(int, fflush, (void *a), (a))

/* Sockets. */
WRAP(int, connect, (int a, void *b, unsigned c), (a, b, c))
WRAP(int, accept, (int a, void *b, void *c), (a, b, c))
WRAP(int, accept4, (int a, void *b, void *c, int d), (a, b, c, d))
WRAP(ssize_t, recv, (int a, void *b, size_t c, int d), (a, b, c, d))
WRAP(ssize_t, recvfrom, (int a, void *b, size_t c, int d, void *e, void *f), (a, b, c, d, e, f))
WRAP(ssize_t, recvmsg, (int a, void *b, int c), (a, b, c))
WRAP(ssize_t, send, (int a, void *b, size_t c, int d), (a, b, c, d))
WRAP(ssize_t, sendto, (int a, void *b, size_t c, int d, void *e, unsigned f), (a, b, c, d, e, f))
WRAP(ssize_t, sendmsg, (int a, void *b, int c), (a, b, c))
WRAP(int, recvmmsg, (int a, void *b, unsigned c, int d, void *e), (a, b, c, d, e))
WRAP(int, sendmmsg, (int a, void *b, unsigned c, int d), (a, b, c, d))
WRAP(int, getaddrinfo, (void *a, void *b, void *c, void *d), (a, b, c, d))

/* Readiness. */
WRAP(int, poll, (void *a, unsigned long b, int c), (a, b, c))
WRAP(int, ppoll, (void *a, unsigned long b, void *c, void *d), (a, b, c, d))
WRAP(int, select, (int a, void *b, void *c, void *d, void *e), (a, b, c, d, e))
WRAP(int, pselect, (int a, void *b, void *c, void *d, void *e, void *f), (a, b, c, d, e, f))
WRAP(int, epoll_wait, (int a, void *b, int c, int d), (a, b, c, d))
WRAP(int, epoll_pwait, (int a, void *b, int c, int d, void *e), (a, b, c, d, e))
WRAP(int, epoll_pwait2, (int a, void *b, int c, void *d, void *e), (a, b, c, d, e))

/* Children. */
WRAP(pid_t, wait, (void *a), (a))
WRAP(pid_t, waitpid, (pid_t a, void *b, int c), (a, b, c))
WRAP(pid_t, wait3, (void *a, int b, void *c), (a, b, c))
WRAP(pid_t, wait4, (pid_t a, void *b, int c, void *d), (a, b, c, d))
WRAP(int, waitid, (int a, unsigned b, void *c, int d), (a, b, c, d))
WRAP(int, system, (void *a), (a))
WRAP(int, pclose, (void *a), (a))

/* Threads. */
WRAP(int, pthread_join, (pthread_t a, void *b), (a, b))
WRAP(int, pthread_mutex_lock, (void *a), (a))
WRAP(int, pthread_mutex_timedlock, (void *a, void *b), (a, b))
WRAP(int, pthread_rwlock_rdlock, (void *a), (a))
WRAP(int, pthread_rwlock_wrlock, (void *a), (a))
WRAP(int, pthread_barrier_wait, (void *a), (a))
WRAP(int, pthread_cond_wait, (void *a, void *b), (a, b))
WRAP(int, pthread_cond_timedwait, (void *a, void *b, void *c), (a, b, c))
WRAP(int, pthread_cond_clockwait, (void *a, void *b, int c, void *d), (a, b, c, d))
WRAP(int, sem_wait, (void *a), (a))
WRAP(int, sem_timedwait, (void *a, void *b), (a, b))
WRAP(int, sem_clockwait, (void *a, int b, void *c), (a, b, c))

/* What programs built with _FORTIFY_SOURCE call instead. */
WRAP(ssize_t, __read_chk, (int a, void *b, size_t c, size_t d), (a, b, c, d))
WRAP(ssize_t, __pread_chk, (int a, void *b, size_t c, long d, size_t e), (a, b, c, d, e))
WRAP(ssize_t, __pread64_chk, (int a, void *b, size_t c, int64_t d, size_t e), (a, b, c, d, e))
WRAP(size_t, __fread_chk, (void *a, size_t b, size_t c, size_t d, void *e), (a, b, c, d, e))
WRAP(void *, __fgets_chk, (void *a, size_t b, int c, void *d), (a, b, c, d))
WRAP(ssize_t, __recv_chk, (int a, void *b, size_t c, size_t d, int e), (a, b, c, d, e))
WRAP(ssize_t, __recvfrom_chk, (int a, void *b, size_t c, size_t d, int e, void *f, void *g),
     (a, b, c, d, e, f, g))
WRAP(int, __poll_chk, (void *a, unsigned long b, int c, size_t d), (a, b, c, d))
WRAP(int, __ppoll_chk, (void *a, unsigned long b, void *c, void *d, size_t e), (a, b, c, d, e))
