/* Writes a file of any length in each format that ttop reads besides CTF. */
#pragma once

#include "base/base.h"

#include <stdio.h>

struct generator {
	const char *name; /* NULL ends the list */
	void (*write)(FILE *out, int64_t events);
};

extern const struct generator generators[];
