/* An ELF file's functions and lines, through libdw. In a build without libdw, no file opens. */
#pragma once

#include "symbols/table.h"

struct binary {
	char *build_id; /* in hex, or NULL */
	bool is_pic;
	uint64_t start, end; /* of its addresses, as it was linked */
	struct binary_private *private;
};

/* NULL unless it is a regular ELF file. Separate debug files are looked for below `root`. */
struct binary *binary_open(const char *path, const char *root);
void binary_close(struct binary *binary);

/* The address, as the file was linked, of the byte at `offset` in it. */
uint64_t binary_address_at(struct binary *binary, uint64_t offset);

/* Both take an address as the file was linked. The caller frees the results, which may be NULL. */
char *binary_function(struct binary *binary, uint64_t address);
char *binary_place(struct binary *binary, uint64_t address);

/* A C++ name as its source has it; any other as it is. The caller frees it. */
char *demangle(const char *name);
