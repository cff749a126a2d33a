/* The names of syscall and error numbers. An unknown number gives an empty slice. */
#pragma once

#include "event/field.h"

/* Every errno is below this. */
#define ERROR_NUMBERS 4096

enum architecture {
	ARCH_X86_64,
	ARCH_I386,
	ARCH_ARM64,
	ARCH_ARM,
	ARCH_OTHER
};

/* From what `uname -m` prints. NULL is taken for x86-64. */
enum architecture abi_architecture(const char *machine);

struct slice abi_syscall_name(enum architecture architecture, int64_t number);
struct slice abi_error_name(int64_t number);
