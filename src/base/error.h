/* Errors are GErrors in one domain. A message is one line that names the file and the cause. */
#pragma once

#include "base/base.h"

enum error_code {
	ERROR_FAILED,
	ERROR_USAGE,       /* the user asked for something that makes no sense */
	ERROR_UNSUPPORTED, /* valid input, perhaps, that this reader does not understand */
	ERROR_LIMIT,       /* input past one of the limits in the manual */
	ERROR_CORRUPT,     /* a store that cannot be trusted */
	ERROR_CANCELLED,
	ERROR_OUTDATED, /* the input has changed, so the work must start again */
	ERROR_FOUND,    /* the command worked, and found what --fail-on asks about */
};

/* Sets *error unless it is set already, so that the first cause wins. Returns false. */
bool fail(GError **error, enum error_code code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Fails with "PATH: " and the text of errno. */
bool fail_errno(GError **error, const char *path);

bool error_is(const GError *error, enum error_code code);
