/* The names of syscall and error numbers. An unknown number gives an empty slice. */
#pragma once

#include "event/field.h"

/* Every errno is below this. */
#define ERROR_NUMBERS 4096

#define MACHINE_NAMES "x86_64, i386, arm64, arm, riscv, ppc64, ppc, s390, mips64, mips"

enum architecture {
	ARCH_X86_64,
	ARCH_I386,
	ARCH_ARM64,
	ARCH_ARM,
	ARCH_RISCV,
	ARCH_PPC64,
	ARCH_PPC,
	ARCH_S390,
	ARCH_MIPS64,
	ARCH_MIPS,
	ARCH_OTHER
};

/* From what `uname -m` prints. NULL is taken for x86-64. */
enum architecture abi_architecture(const char *machine);

/* That of the 32-bit programs which it runs. */
enum architecture abi_compatible(enum architecture architecture);

/* The machine on which this is the number of execve(2), or NULL if that does not tell. */
const char *abi_machine_by_exec(int64_t number);

/* The machine that alone has a syscall of this name, or NULL. */
const char *abi_machine_by_call(const char *name);

struct slice abi_syscall_name(enum architecture architecture, int64_t number);
struct slice abi_error_name(enum architecture architecture, int64_t number);

/* As most architectures number it, or 0. */
int64_t abi_error_number(struct slice name);
