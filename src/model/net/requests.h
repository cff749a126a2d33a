/*
 * Requests, from the traffic on each socket alone. For a client, one runs from its connect or first
 * send to its last receive before it sends again. For a server, it runs from the arrival of the
 * data to the last send of the answer.
 */
#pragma once

#include "model/cpus.h"

/* It comes after conversations_tracker, and before file_changes_tracker. */
extern struct tracker requests_tracker;
