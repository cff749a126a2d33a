/* How each log starts an entry. log.c does the reading. */
#include "input/files/stamp.h"

#define TEXT "(?: (?<text>.*))?$"
/* dmesg -x, or dmesg -r */
#define PRIORITY "^(?:[a-z0-9]+ *:(?<level>[a-z]+) *: |<(?<priority>\\d+)>)?"

const struct file_format format_dmesg = {
	"dmesg",
	.pattern = PRIORITY
	"\\[ *(?<uptime>\\d+\\.\\d{3,9})(?: *<[ \\d.]+>)?\\](?:\\[ *[TC]\\d+\\])?" TEXT,
	.is_kernel_log = true,
};

const struct file_format format_dmesg_iso = {
	"dmesg",
	.pattern = PRIORITY STAMP_DATE "T(?=[\\d:]+,)" STAMP_TIME STAMP_ZONE TEXT,
	.is_kernel_log = true,
};

const struct file_format format_dmesg_ctime = {
	"dmesg",
	.pattern = PRIORITY "\\[\\w{3} (?<month>\\w{3}) +(?<day>\\d\\d?) " STAMP_TIME
			    " (?<year>\\d{4})\\]" TEXT,
	.is_kernel_log = true,
};

const struct file_format format_cloud_init = {
	"cloud-init",
	.pattern =
		"^" STAMP_DATE " " STAMP_TIME " - (?<origin>[\\w.-]+)\\[(?<level>[A-Z]+)\\]:" TEXT,
};

const struct file_format format_waagent = {
	"waagent",
	.pattern = "^(?=\\d{4}/|\\S+Z )" STAMP_DATE "[ T]" STAMP_TIME STAMP_ZONE
		   "? (?<level>VERBOSE|INFO|WARNING|ERROR)" TEXT,
};

const struct file_format format_journal = {
	"journal",
	.pattern = "^" STAMP_DATE "T(?![\\d:]+,)" STAMP_TIME STAMP_ZONE
		   " (?<host>\\S+) (?<origin>\\S[^:]*):" TEXT,
};
