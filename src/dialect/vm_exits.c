#include "dialect/vm_exits.h"

enum {
	ISA_INTEL = 1,
	ISA_AMD
};

/* The reasons that are common; the processors' manuals number them all. */
static const struct reason {
	int isa, number;
	const char *name;
} reasons[] = {
	{ ISA_INTEL, 0, "exception" },
	{ ISA_INTEL, 1, "interrupt" },
	{ ISA_INTEL, 2, "shutdown" },
	{ ISA_INTEL, 7, "interrupt window" },
	{ ISA_INTEL, 8, "NMI window" },
	{ ISA_INTEL, 10, "cpuid" },
	{ ISA_INTEL, 12, "halt" },
	{ ISA_INTEL, 14, "invlpg" },
	{ ISA_INTEL, 16, "rdtsc" },
	{ ISA_INTEL, 18, "hypercall" },
	{ ISA_INTEL, 28, "control register" },
	{ ISA_INTEL, 29, "debug register" },
	{ ISA_INTEL, 30, "I/O port" },
	{ ISA_INTEL, 31, "MSR read" },
	{ ISA_INTEL, 32, "MSR write" },
	{ ISA_INTEL, 36, "mwait" },
	{ ISA_INTEL, 40, "pause" },
	{ ISA_INTEL, 43, "TPR threshold" },
	{ ISA_INTEL, 44, "APIC access" },
	{ ISA_INTEL, 45, "end of interrupt" },
	{ ISA_INTEL, 48, "nested page fault" },
	{ ISA_INTEL, 49, "memory-mapped I/O" },
	{ ISA_INTEL, 52, "preemption timer" },
	{ ISA_INTEL, 54, "wbinvd" },
	{ ISA_INTEL, 55, "xsetbv" },
	{ ISA_INTEL, 56, "APIC write" },
	{ ISA_AMD, 0x4e, "page fault" },
	{ ISA_AMD, 0x60, "interrupt" },
	{ ISA_AMD, 0x61, "NMI" },
	{ ISA_AMD, 0x64, "interrupt window" },
	{ ISA_AMD, 0x6e, "rdtsc" },
	{ ISA_AMD, 0x72, "cpuid" },
	{ ISA_AMD, 0x77, "pause" },
	{ ISA_AMD, 0x78, "halt" },
	{ ISA_AMD, 0x79, "invlpg" },
	{ ISA_AMD, 0x7b, "I/O port" },
	{ ISA_AMD, 0x7c, "MSR access" },
	{ ISA_AMD, 0x7f, "shutdown" },
	{ ISA_AMD, 0x81, "hypercall" },
	{ ISA_AMD, 0x89, "wbinvd" },
	{ ISA_AMD, 0x8d, "xsetbv" },
	{ ISA_AMD, 0x400, "nested page fault" },
};

const char *vm_exit_reason(int64_t isa, int64_t number)
{
	isa = isa == NONE ? ISA_INTEL : isa;
	for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
		if (reasons[i].isa == isa && reasons[i].number == number)
			return reasons[i].name;
	if (isa != ISA_AMD || number >= 0x60)
		return NULL;
	return number < 0x20 ? "control register" : number < 0x40 ? "debug register" : "exception";
}
