#include "input/formats/tracing_data.h"

#ifdef HAVE_LIBTRACEEVENT

void tracing_data_init(struct tracing_data *data)
{
	*data = (struct tracing_data){ tracepoints_new(),
				       g_hash_table_new_full(NULL, NULL, NULL, g_free) };
}

void tracing_data_clear(struct tracing_data *data)
{
	tracepoints_free(data->tracepoints);
	g_hash_table_unref(data->comms);
}

const char *tracing_data_read_start(struct tracing_data *data, struct scanner *in)
{
	scan_bytes(in, strlen(DAT_MAGIC));

	const char *version = scan_string(in);

	data->is_big_endian = scan_byte(in);
	data->long_size = scan_byte(in) == sizeof(uint32_t) ? sizeof(uint32_t) : sizeof(uint64_t);
	data->page_size = tracing_data_number(data, in, sizeof(uint32_t));
	return version;
}

/* Text after a length of `size` bytes. */
static struct slice read_text(const struct tracing_data *data, struct scanner *in, size_t size)
{
	struct scanner text = scan_part(in, tracing_data_number(data, in, size));

	return (struct slice){ (const char *)text.at, scanner_left(&text) };
}

/*
 * The file's own long is that of the program that wrote it, which may be narrower than the
 * kernel's.
 */
static void read_header_info(struct tracing_data *data, struct scanner *in)
{
	scan_string(in);

	g_autofree char *page = slice_dup(read_text(data, in, sizeof(uint64_t)));
	const char *commit = strstr(page, " commit;"),
		   *size = commit ? strstr(commit, "size:") : NULL;

	if (size)
		data->long_size =
			size[strlen("size:")] == '4' ? sizeof(uint32_t) : sizeof(uint64_t);
	tracepoints_set_machine(data->tracepoints, data->is_big_endian, data->long_size);
	scan_string(in);
	read_text(data, in, sizeof(uint64_t));
}

static void read_formats(struct tracing_data *data, const char *system, struct scanner *in)
{
	for (uint64_t left = tracing_data_number(data, in, sizeof(uint32_t)); left && !in->bad;
	     left--)
		tracepoints_add_format(data->tracepoints, system,
				       read_text(data, in, sizeof(uint64_t)));
}

static void read_comms(struct tracing_data *data, struct slice text)
{
	g_autofree char *whole = slice_dup(text);
	g_auto(GStrv) lines = g_strsplit(whole, "\n", 0);

	for (char **line = lines; *line; line++) {
		char *name;
		int tid = (int)g_ascii_strtoll(*line, &name, 10);

		if (*name == ' ' && name[1] != '<')
			g_hash_table_insert(data->comms, GINT_TO_POINTER(tid), g_strdup(name + 1));
	}
}

void tracing_data_read_part(struct tracing_data *data, enum dat_option part, struct scanner *in)
{
	switch (part) {
	case DAT_HEADER_INFO:
		read_header_info(data, in);
		break;
	case DAT_FTRACE_EVENTS:
		read_formats(data, "ftrace", in);
		break;
	case DAT_EVENT_FORMATS:
		for (uint64_t left = tracing_data_number(data, in, sizeof(uint32_t));
		     left && !in->bad; left--)
			read_formats(data, scan_string(in), in);
		break;
	case DAT_KALLSYMS:
		tracepoints_add_kallsyms(data->tracepoints, read_text(data, in, sizeof(uint32_t)));
		break;
	case DAT_PRINTK:
		tracepoints_add_printk_formats(data->tracepoints,
					       read_text(data, in, sizeof(uint32_t)));
		break;
	default:
		read_comms(data, read_text(data, in, sizeof(uint64_t)));
	}
}

#endif
