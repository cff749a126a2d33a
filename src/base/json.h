/* json-c, for the files that are built only with it. */
#pragma once

#include <json_object.h>
#include <json_tokener.h>
#include <linkhash.h>

/* NULL if there is no such member, or `object` is no object. */
static inline json_object *json_member(json_object *object, const char *name)
{
	json_object *value = NULL;

	json_object_object_get_ex(object, name, &value);
	return value;
}
