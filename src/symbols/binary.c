#include "symbols/binary.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The C++ library is only loaded for a trace that needs it. */
char *demangle(const char *name)
{
	static char *(*demangler)(const char *, char *, size_t *, int *);
	static void *library;
	static bool has_looked;
	int status;

	if (!g_str_has_prefix(name, "_Z"))
		return g_strdup(name);
	if (!has_looked) {
		library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);

		has_looked = true;
		*(void **)&demangler = library ? dlsym(library, "__cxa_demangle") : NULL;
	}

	char *plain = demangler ? demangler(name, NULL, NULL, &status) : NULL;

	return plain ? plain : g_strdup(name);
}

#ifdef HAVE_LIBDW

#include <elfutils/libdwfl.h>

struct binary_private {
	Dwfl_Callbacks callbacks;
	char *debug_path;
	Dwfl *session;
	Dwfl_Module *module;
	struct symbol_table *table; /* NULL until it is needed */
};

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	dwfl_end(binary->private->session);
	symbol_table_free(binary->private->table);
	g_free(binary->private->debug_path);
	g_free(binary->private);
	g_free(binary->build_id);
	g_free(binary);
}

/*
 * The portable program is linked with --wrap=dlopen. libdw loads libdebuginfod if the machine has
 * it, and that crashes a static program.
 */
/* NOLINTBEGIN */
void *__wrap_dlopen(const char *path, int flags);

void *__wrap_dlopen(const char *path G_GNUC_UNUSED, int flags G_GNUC_UNUSED)
{
	return NULL;
}
/* NOLINTEND */

static void read_identity(struct binary *binary)
{
	Dwfl_Module *module = binary->private->module;
	const unsigned char *bits;
	GElf_Addr unused;
	GElf_Ehdr header;
	Elf *elf = dwfl_module_getelf(module, &unused);
	int len = dwfl_module_build_id(module, &bits, &unused);
	GString *hex = g_string_new(NULL);

	for (int i = 0; i < len; i++)
		g_string_append_printf(hex, "%02x", bits[i]);
	binary->build_id = g_string_free(hex, len <= 0);
	binary->is_pic = !elf || !gelf_getehdr(elf, &header) || header.e_type != ET_EXEC;
	dwfl_module_info(module, NULL, &binary->start, &binary->end, NULL, NULL, NULL, NULL);
}

uint64_t binary_address_at(struct binary *binary, uint64_t offset)
{
	GElf_Addr unused;
	GElf_Phdr segment;
	Elf *elf = dwfl_module_getelf(binary->private->module, &unused);

	for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
			return offset - segment.p_offset + segment.p_vaddr;
	return binary->is_pic ? offset : offset + binary->start;
}

struct binary *binary_open(const char *path, const char *root)
{
	struct stat status;
	int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode)
			 ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
			 : -1;

	if (fd < 0)
		return NULL;

	struct binary *binary = g_new0(struct binary, 1);
	struct binary_private *own = binary->private = g_new0(struct binary_private, 1);

	/* Reading a trace must not send its build ids over the network. */
	g_unsetenv("DEBUGINFOD_URLS");
	own->debug_path = g_strconcat(":.debug:", root, "/usr/lib/debug", NULL);
	own->callbacks = (Dwfl_Callbacks){ dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
					   dwfl_offline_section_address, &own->debug_path };
	own->session = dwfl_begin(&own->callbacks);
	own->module = own->session ? dwfl_report_elf(own->session, path, path, fd, 0, true) : NULL;
	if (!own->module) {
		close(fd);
		binary_close(binary);
		return NULL;
	}
	dwfl_report_end(own->session, NULL, NULL);
	read_identity(binary);
	return binary;
}

/* Builds a sorted table, because libdw's own look-up reads every symbol each time. */
static struct symbol_table *read_table(Dwfl_Module *module)
{
	struct symbol_table *table = symbol_table_new();

	for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
		GElf_Sym entry;
		GElf_Addr address;
		const char *name =
			dwfl_module_getsym_info(module, i, &entry, &address, NULL, NULL, NULL);

		if (name && entry.st_size && entry.st_shndx != SHN_UNDEF &&
		    (GELF_ST_TYPE(entry.st_info) == STT_FUNC ||
		     GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC))
			symbol_table_add(table, (struct symbol){ address, entry.st_size, name });
	}
	symbol_table_seal(table);
	return table;
}

char *binary_function(struct binary *binary, uint64_t address)
{
	struct binary_private *own = binary->private;

	if (!own->table)
		own->table = read_table(own->module);

	const struct symbol *symbol = symbol_table_find(own->table, address);
	g_autofree char *unversioned =
		symbol ? g_strndup(symbol->name, strcspn(symbol->name, "@")) : NULL;

	return symbol ? demangle(unversioned) : NULL;
}

char *binary_place(struct binary *binary, uint64_t address)
{
	Dwfl_Line *line = dwfl_module_getsrc(binary->private->module, address);
	int number;
	const char *file = line ? dwfl_lineinfo(line, NULL, &number, NULL, NULL, NULL) : NULL;

	return file ? g_strdup_printf("%s:%d", file, number) : NULL;
}

#else

uint64_t binary_address_at(struct binary *binary G_GNUC_UNUSED, uint64_t offset)
{
	return offset;
}

struct binary *binary_open(const char *path G_GNUC_UNUSED, const char *root G_GNUC_UNUSED)
{
	return NULL;
}

void binary_close(struct binary *binary G_GNUC_UNUSED)
{
}

char *binary_function(struct binary *binary G_GNUC_UNUSED, uint64_t address G_GNUC_UNUSED)
{
	return NULL;
}

char *binary_place(struct binary *binary G_GNUC_UNUSED, uint64_t address G_GNUC_UNUSED)
{
	return NULL;
}

#endif
