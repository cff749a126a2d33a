#include "cli/cli.h"
const struct command command_browse = { "", "", "" }, command_screen = { "screen", "", "" };
