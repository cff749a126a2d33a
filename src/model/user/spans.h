/*
 * Spans: what lies between a program's event that begins something and the one that ends it. Each
 * has a record, and a place on one of the lanes of the thread that began it. Where events name no
 * thread, their CPU stands in for it.
 */
#pragma once

#include "model/tracker.h"

extern struct tracker spans_tracker;
