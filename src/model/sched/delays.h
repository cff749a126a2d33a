/*
 * The stretches that may be worth a finding, noted as they end, so that no query has to read every
 * lane. The floors here are low: src/analysis/findings decides what stands out.
 */
#pragma once

#include "model/tracker.h"

extern struct tracker delays_tracker;
