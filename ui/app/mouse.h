/* Clicks and the wheel, on the axis and in the panes. The mouse does only what keys can do. */
#pragma once

#include "ui/app/app_state.h"

void mouse_act(struct app *app, struct mouse mouse);
