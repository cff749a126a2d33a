#include "base/error.h"

#include <errno.h>

static GQuark domain(void)
{
	return g_quark_from_static_string("ttop");
}

bool fail(GError **error, enum error_code code, const char *format, ...)
{
	va_list args;

	if (!error || *error)
		return false;
	va_start(args, format);
	*error = g_error_new_valist(domain(), (int)code, format, args);
	va_end(args);
	return false;
}

bool fail_errno(GError **error, const char *path)
{
	return fail(error, ERROR_FAILED, "%s: %s", path, g_strerror(errno));
}

bool error_is(const GError *error, enum error_code code)
{
	return g_error_matches(error, domain(), (int)code);
}
