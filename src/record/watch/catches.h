/* What a watch has caught. Each catch is a folder with a trace, a report and catch.ini. */
#pragma once

#include "base/base.h"

#define CATCH_REPORT "report.md"

struct catch
{
	char *folder;
	int64_t time; /* epoch nanoseconds, of the trigger */
	char *trigger, *reason;
	char *cause, *finding; /* of its first finding, or NULL */
};

/* Makes a new folder for it below `parent`, and writes catch.ini. It copies the texts. */
struct catch *catch_create(const char *parent, int64_t time, const char *trigger,
			   const char *reason, GError **error);

/* NULL if the folder is not a catch. */
struct catch *catch_read(const char *folder);
bool catch_write(const struct catch *catch, GError **error);
void catch_free(void *data);

/* Those directly below `parent`, the oldest first. The caller unrefs the array. */
GPtrArray *catches_list(const char *parent);

/* Removes the oldest until at most `count` and `bytes` are left. The newest always stays. */
void catches_limit(const char *parent, int64_t count, int64_t bytes);

/* Whether a watch has used this folder. */
bool is_watch_folder(const char *path);
bool mark_watch_folder(const char *path, GError **error);
