/*
 * Preloaded, it lets a plain folder stand in for tracefs. A new instance takes the files of a
 * folder in spare/, and a removed one moves to removed/, where a test can see what was written to
 * it.
 */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define INSTANCES "/instances/"
#define MOST_SPARES 9

int mkdir(const char *path, mode_t mode)
{
	const char *instances = strstr(path, INSTANCES);
	char spare[PATH_MAX];

	if (mkdirat(AT_FDCWD, path, mode) != 0)
		return -1;
	for (int number = 1; instances && number <= MOST_SPARES; number++) {
		snprintf(spare, sizeof spare, "%.*s/spare/%d", (int)(instances - path), path,
			 number);
		if (rename(spare, path) == 0)
			break;
	}
	return 0;
}

int rmdir(const char *path)
{
	const char *instances = strstr(path, INSTANCES);
	char removed[PATH_MAX];

	if (!instances)
		return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
	snprintf(removed, sizeof removed, "%.*s/removed/%s", (int)(instances - path), path,
		 instances + strlen(INSTANCES));
	return rename(path, removed);
}
