#include "report/explanation.h"

static void clear(void *remark)
{
	g_free(((struct remark *)remark)->text);
}

GArray *remarks_new(void)
{
	GArray *remarks = g_array_new(FALSE, FALSE, sizeof(struct remark));

	g_array_set_clear_func(remarks, clear);
	return remarks;
}

void remarks_add(GArray *remarks, struct remark remark, GString *text)
{
	remark.text = g_string_free(text, FALSE);
	g_array_append_val(remarks, remark);
}
