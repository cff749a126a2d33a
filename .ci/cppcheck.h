/* Stand-ins for the library macros that cppcheck must understand to parse the source. */
#define G_GNUC_PRINTF(format, first)
#define G_GNUC_UNUSED
#define G_GNUC_NORETURN __attribute__((noreturn))
#define G_LIKELY(condition) (condition)
#define G_UNLIKELY(condition) (condition)
#define G_N_ELEMENTS(array) (sizeof(array) / sizeof((array)[0]))
#define G_STATIC_ASSERT(condition)
#define g_autofree
#define g_autoptr(type) type *
#define g_auto(type) type
#define g_assert(condition) ((condition) ? (void)0 : abort())
#define g_new(type, count) ((type *)g_malloc_n(count, sizeof(type)))
#define g_new0(type, count) ((type *)g_malloc0_n(count, sizeof(type)))
#define g_renew(type, old, count) ((type *)g_realloc_n(old, count, sizeof(type)))
#define g_atomic_rc_box_new0(type) ((type *)g_atomic_rc_box_alloc0(sizeof(type)))
#define g_array_index(array, type, index) (((type *)(void *)(array)->data)[index])
#define json_object_object_foreachC(object, entry) while (next_entry(object, &(entry)))
#define PACKAGE_VERSION "0"
#define OPTIONAL_PARTS ""
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"
#define LTTNG_UST_TRACEPOINT_EVENT(provider, name, arguments, fields)
