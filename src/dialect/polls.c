#include "dialect/polls.h"

static void add(struct polled *polled, int32_t fd)
{
	for (int i = 0; i < MIN(polled->count, MOST_POLLED); i++)
		if (polled->fds[i] == fd)
			return;
	if (polled->count < MOST_POLLED)
		polled->fds[polled->count] = fd;
	polled->count++;
}

/* Each element is a structure that starts with the descriptor. */
static void read_list(struct polled *polled, const struct event *event, const struct field *list)
{
	const struct field *element = field_child(list, 0);
	const uint8_t *at = event_at(event, list);
	uint32_t count = field_elements(list, &at);

	if (element->kind != FIELD_STRUCT || element->variable || !element->children->len ||
	    !field_is_int(field_child(element, 0)))
		return;
	for (uint32_t i = 0; i < count && polled->count <= MOST_POLLED; i++)
		add(polled,
		    (int32_t)field_int(field_child(element, 0), at + (size_t)i * element->size));
}

static void read_set(struct polled *polled, const struct event *event, const struct field *set)
{
	const uint8_t *at = event_at(event, set);
	uint32_t count = field_child(set, 0)->size == 1 ? field_elements(set, &at) : 0;

	for (uint32_t i = 0; i < count && polled->count <= MOST_POLLED; i++)
		for (unsigned bits = at[i]; bits; bits &= bits - 1)
			add(polled, (int32_t)(i * CHAR_BIT) + __builtin_ctz(bits));
}

void polled_read(struct polled *polled, const struct event *event, struct poll_fields fields)
{
	polled->count = 0;
	if (fields.list)
		read_list(polled, event, fields.list);
	if (fields.read_set)
		read_set(polled, event, fields.read_set);
	if (fields.write_set)
		read_set(polled, event, fields.write_set);
}
