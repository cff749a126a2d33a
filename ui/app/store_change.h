/* Keeps the user's place when the browser goes from one store of a trace to another. */
#pragma once

#include "ui/app/app_state.h"

/*
 * Call it once the new store is attached, before any job is submitted. Times stay as they are.
 * Whatever names a thread is mapped, or else dropped with a message.
 */
void store_change_apply(struct app *app, const struct catalog *old);
