/*
 * A column of numbers, in whichever of three forms suits it. Each leaves bytes that are uneven, so
 * that entropy coding shrinks them, apart from those that are close to random.
 *
 *   column = 0, wide | 1, narrow | 2 + how many differ from the usual, the usual [, narrow, wide]
 *   wide   = the size of bits (4 bytes), token..., bits, padding
 *   narrow = how many are 255, byte... [, wide]
 *
 * In the wide form, a number's token has its three highest bits, and says how many lower ones there
 * are. Those follow, packed. In the narrow form, 255 stands for the next of the wide numbers. Where
 * most numbers are the same, only the others are stored, after the steps between their places.
 */
#pragma once

#include "base/parts.h"

/* Appends at least one number. */
void numbers_encode(struct parts *out, const uint64_t *numbers, size_t count);

/* Reads as many as were encoded, or with NULL passes over them. False if `in` is malformed. */
bool numbers_decode(struct scanner *in, uint64_t *numbers, size_t count);
