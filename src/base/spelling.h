/* Suggests what a mistyped name was meant to be. */
#pragma once

#include "base/base.h"

/*
 * " (did you mean 'WORD'?)" for the nearest of `words`, which has spaces between them, or "" if
 * none is near. The caller frees it.
 */
char *spelling_hint(const char *typed, const char *words);
