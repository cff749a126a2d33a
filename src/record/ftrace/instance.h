/*
 * A tracefs instance of ttop's own, with the dynamic events that belong to it. It is locked for as
 * long as its process lives, which is how a later run tells what a killed one left behind.
 */
#pragma once

#include "base/base.h"

/* Threads of this name are left out of the events that they would cause by recording. */
#define RECORDER_COMM "ttop-record"

struct instance;

/*
 * Clears what killed runs left, and makes an instance in which tracing is off. $TTOP_TRACEFS names
 * a folder to use in place of tracefs. If `is_dry`, every change is printed as a shell command and
 * none is made.
 */
struct instance *instance_open(bool is_dry, GError **error);
void instance_close(struct instance *instance);

/* Also the group of its dynamic events, and how the name of a synthetic event must begin. */
const char *instance_name(const struct instance *instance);

/* Writes to one of its files, such as "trace_clock". */
bool instance_set(struct instance *instance, const char *file, const char *value, GError **error);

/* Adds a line to a file of an event, which is "system:name". False if the kernel refuses it. */
bool instance_set_event(struct instance *instance, const char *event, const char *file,
			const char *line);

/* Adds a line to the kernel's dynamic_events. False if the kernel refuses it. */
bool instance_define(struct instance *instance, const char *definition);

/*
 * The text of one of its files, or of one at the top of tracefs. The caller frees it. "" if none.
 */
char *instance_read(const struct instance *instance, const char *file);
char *instance_read_top(const struct instance *instance, const char *file);

/* Opens one of its files for reading without waiting. -1 on failure. */
int instance_open_file(const struct instance *instance, const char *file);

/* "events/system/name/FILE", for the caller to free. */
char *event_file(const char *event, const char *file);
