#include "dialect/abi.h"

#include "base/take.h"
#include "dialect/abi_tables.h"

/* A tracer sees these, but no program does, so the headers for programs lack them. */
static const char kernel_errors[] = "512:ERESTARTSYS ERESTARTNOINTR ERESTARTNOHAND ENOIOCTLCMD "
				    "ERESTART_RESTARTBLOCK EPROBE_DEFER 524:ENOTSUPP";

/* The first to match wins. LoongArch numbers its calls as RISC-V does. */
static const struct abi {
	const char *machines, *calls;
	enum architecture compatible;
} abis[] = {
	[ARCH_X86_64] = { "x86_64 amd64", abi_x86_64, ARCH_I386 },
	[ARCH_I386] = { "i386 i486 i586 i686", abi_i386, ARCH_I386 },
	[ARCH_ARM64] = { "aarch64 arm64 armv8", abi_arm64, ARCH_ARM },
	[ARCH_ARM] = { "arm", abi_arm, ARCH_ARM },
	[ARCH_RISCV] = { "riscv loongarch", abi_riscv, ARCH_RISCV },
	[ARCH_PPC64] = { "ppc64", abi_ppc64, ARCH_PPC },
	[ARCH_PPC] = { "ppc", abi_ppc, ARCH_PPC },
	[ARCH_S390] = { "s390", abi_s390, ARCH_S390 },
	[ARCH_MIPS64] = { "mips64", abi_mips64, ARCH_MIPS },
	[ARCH_MIPS] = { "mips", abi_mips, ARCH_MIPS },
	[ARCH_OTHER] = { "", "", ARCH_OTHER },
};

/* Takes the next name off a list, and steps `number` to it. */
static bool next_name(const char **list, int64_t *number, struct slice *name)
{
	++*number;
	if (take_int(list, number))
		++*list;
	return next_word(list, name);
}

static struct slice find(const char *list, int64_t wanted)
{
	struct slice name;

	for (int64_t number = -1; next_name(&list, &number, &name) && number <= wanted;)
		if (number == wanted)
			return name;
	return slice_of("");
}

/* A 64-bit MIPS tells its 32-bit programs' calls apart by their numbers. */
struct slice abi_syscall_name(enum architecture architecture, int64_t number)
{
	struct slice name = find(abis[architecture].calls, number);

	return !name.len && architecture == ARCH_MIPS64 ? find(abi_mips, number) : name;
}

/* LTTng does not record the machine. A number that is no error elsewhere is taken for MIPS's. */
struct slice abi_error_name(enum architecture architecture, int64_t number)
{
	bool is_mips = architecture == ARCH_MIPS || architecture == ARCH_MIPS64;
	struct slice name = find(is_mips ? abi_mips_errors : abi_errors, number);

	name = name.len ? name : find(kernel_errors, number);
	return name.len ? name : find(abi_mips_errors, number);
}

static int64_t number_in(const char *list, struct slice wanted)
{
	struct slice name;

	for (int64_t number = -1; next_name(&list, &number, &name);)
		if (name.len == wanted.len && memcmp(name.text, wanted.text, name.len) == 0)
			return number;
	return 0;
}

int64_t abi_error_number(struct slice name)
{
	int64_t number = number_in(abi_errors, name);

	return number ? number : number_in(kernel_errors, name);
}

enum architecture abi_architecture(const char *machine)
{
	enum architecture architecture = ARCH_X86_64;

	while (machine && architecture < ARCH_OTHER &&
	       !starts_with_word(machine, abis[architecture].machines))
		architecture++;
	return architecture;
}

enum architecture abi_compatible(enum architecture architecture)
{
	return abis[architecture].compatible;
}

/* i386, arm, ppc and s390 all use 11. RISC-V has the numbers of arm64, but for a few of its own. */
const char *abi_machine_by_exec(int64_t number)
{
	return number == 59     ? "x86_64"
	       : number == 221  ? "aarch64"
	       : number == 4011 ? "mips"
	       : number == 5057 ? "mips64"
				: NULL;
}

const char *abi_machine_by_call(const char *name)
{
	static const char *const own_calls[][2] = {
		{ "sysmips cachectl", "mips64" },
		{ "riscv_", "riscv64" },
		{ "s390_", "s390x" },
		{ "ppc_ ppc64_ rtas swapcontext subpage_prot", "ppc64" },
		{ "arm64_", "aarch64" },
		{ "arm_", "arm" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(own_calls); i++)
		if (starts_with_word(name, own_calls[i][0]))
			return own_calls[i][1];
	return NULL;
}
