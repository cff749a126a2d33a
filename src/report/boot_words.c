#include "report/boot_words.h"

const char *const activity_names[ACTIVITIES] = {
	"user code", "file calls", "network calls",     "fork and exec", "other kernel",
	"ready",     "disk wait",  "waits for a child", "timer",         "asleep",
};
