/*
 * A column of numbers, in the form that compresses best at least cost:
 *
 *   column = 0, dense | 1 + how many differ from the usual, the usual [, dense(steps), dense]
 *   dense  = the size of bits (4 bytes), token..., bits, padding
 *
 * A number's token, one byte, has its three highest bits and says how many lower ones there are.
 * Tokens are uneven, so entropy coding shrinks them. The lower bits are close to random, and follow
 * packed. Where most numbers are the same, only the others are stored, with the steps between them.
 */
#pragma once

#include "base/parts.h"

/* Appends at least one number. */
void numbers_encode(struct parts *out, const uint64_t *numbers, size_t count);

/* Reads as many as were encoded, or with NULL passes over them. False if `in` is malformed. */
bool numbers_decode(struct scanner *in, uint64_t *numbers, size_t count);
