/*
 * Times a libc call and emits its caller's stack. These functions keep errno, and hold no state
 * across the call, which may be left by longjmp or by cancellation.
 */
#pragma once

#include <stdint.h>

/* The time before a call, or 0 if the call is not to be reported. */
uint64_t stack_begin(void);

/* Emits if the call passed the threshold. `caller` is the address that it returns to. */
void stack_end(const char *call, uint64_t begin, const void *caller);

/* Emits whatever the duration. */
void stack_emit(const char *call, uint64_t dur, const void *caller);
