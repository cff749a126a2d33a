/* Each list names consecutive numbers from 0, and "N:name" skips to N. */
#pragma once

extern const char abi_x86_64[], abi_i386[], abi_arm64[], abi_arm[], abi_riscv[], abi_ppc64[],
	abi_ppc[], abi_s390[], abi_mips[], abi_mips64[];
extern const char abi_errors[], abi_mips_errors[];
