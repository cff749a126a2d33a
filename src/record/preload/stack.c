#include "record/preload/stack.h"

#include "record/preload/events.h"

#define UNW_LOCAL_ONLY
#include <errno.h>
#include <libunwind.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
	MAX_FRAMES = 64
};

/* The bounds of this library's code, which the linker provides. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern __attribute__((visibility("hidden"))) const char __ehdr_start[], __etext[];

static uint64_t threshold = 1000000;

/*
 * Guards against recursion: libunwind and LTTng make wrapped calls too. This TLS model never
 * allocates.
 */
static _Thread_local bool is_emitting __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void read_threshold(void)
{
	const char *text = getenv("TTOP_THRESHOLD_NS");
	int saved_errno = errno;

	if (text && *text && !text[strspn(text, "0123456789")])
		threshold = strtoull(text, NULL, 10);
	errno = saved_errno;
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static bool is_wanted(void)
{
	return lttng_ust_tracepoint_enabled(ttop, stack) && !is_emitting;
}

static int is_in_lttng(struct dl_phdr_info *object, size_t size, void *address)
{
	(void)size;
	if (!strstr(object->dlpi_name, "liblttng-ust"))
		return false;
	for (size_t i = 0; i < object->dlpi_phnum; i++) {
		uintptr_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;

		if (object->dlpi_phdr[i].p_type == PT_LOAD &&
		    (uintptr_t)address - start < object->dlpi_phdr[i].p_memsz)
			return true;
	}
	return false;
}

static void unwind_and_emit(const char *call, uint64_t dur)
{
	void *addresses[MAX_FRAMES];
	uint64_t frames[MAX_FRAMES];
	int count = unw_backtrace(addresses, MAX_FRAMES);
	unsigned depth = 0;

	for (int i = 0; i < count; i++) {
		uintptr_t address = (uintptr_t)addresses[i];

		if (address < (uintptr_t)__ehdr_start || address >= (uintptr_t)__etext)
			frames[depth++] = address;
	}
	lttng_ust_do_tracepoint(ttop, stack, call, dur, frames, depth);
}

void stack_emit(const char *call, uint64_t dur, const void *caller)
{
	if (!is_wanted())
		return;
	int saved_errno = errno, cancel_state;

	is_emitting = true;
	/* The call has had its effect, so a cancellation here would lose its result. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	/*
	 * Skip calls from LTTng itself: they are noise, and it may hold a lock that emitting needs.
	 */
	if (!dl_iterate_phdr(is_in_lttng, (void *)caller))
		unwind_and_emit(call, dur);
	pthread_setcancelstate(cancel_state, NULL);
	is_emitting = false;
	errno = saved_errno;
}

uint64_t stack_begin(void)
{
	return is_wanted() ? now() : 0;
}

void stack_end(const char *call, uint64_t begin, const void *caller)
{
	if (!begin)
		return;
	uint64_t dur = now() - begin;

	if (dur >= threshold)
		stack_emit(call, dur, caller);
}
