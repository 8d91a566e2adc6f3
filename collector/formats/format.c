#include "formats/format.h"

#include <string.h>

#include "analysis/imported.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "formats/callgrind.h"
#include "formats/cpuprofile.h"
#include "formats/folded.h"
#include "formats/html.h"
#include "formats/json.h"
#include "formats/plain.h"
#include "formats/pprof.h"
#include "formats/speedscope.h"
#include "formats/svg.h"
#include "formats/tree.h"

const struct format format_table[] = {
    {.name = "text",
     .extensions = {".txt"},
     .meaning = "the summary, or one type's functions",
     .shows_warnings = true,
     .write = plain_write},
    {.name = "json",
     .extensions = {".json"},
     .meaning = "one type's functions and warnings, for scripts",
     .shows_warnings = true,
     .write = json_write},
    {.name = "folded",
     .extensions = {".folded", ".collapsed"},
     .meaning = "one stack a line, for other tools",
     .write = folded_write},
    {.name = "svg",
     .extensions = {".svg"},
     .meaning = "one type's flame graph",
     .write = svg_write},
    {.name = "html",
     .extensions = {".html"},
     .meaning = "the offline page, with every type",
     .shows_warnings = true,
     .shows_times = true,
     .write = html_write},
    {.name = "tree",
     .extensions = {".tree.json", ".tree"},
     .meaning = "the call tree as nested JSON",
     .write = tree_write},
    {.name = "pprof",
     .extensions = {".pb.gz", ".pprof", ".pprof.gz", ".pb"},
     .meaning = "for go tool pprof and profile stores",
     .is_binary = true,
     .write = pprof_write},
    {.name = "speedscope",
     .extensions = {".speedscope.json", ".speedscope"},
     .meaning = "for speedscope, with threads in time order",
     .shows_times = true,
     .write = speedscope_write},
    {.name = "cpuprofile",
     .extensions = {".cpuprofile"},
     .meaning = "for Chrome's developer tools and VS Code",
     .shows_times = true,
     .write = cpuprofile_write},
    {.name = "callgrind",
     .extensions = {".callgrind"},
     .meaning = "for KCachegrind and callgrind_annotate",
     .prefix = "callgrind.out",
     .write = callgrind_write},
};

const size_t format_table_length = LENGTH_OF(format_table);

const struct format *format_named(const char *name)
{
    for (size_t i = 0; i < format_table_length; i++) {
        if (strcmp(name, format_table[i].name) == 0)
            return &format_table[i];
    }
    return NULL;
}

bool format_choose(const char *name, const struct format **format, struct error *error)
{
    const char *names[LENGTH_OF(format_table)];
    for (size_t i = 0; i < LENGTH_OF(names); i++)
        names[i] = format_table[i].name;
    *format = format_named(name);
    return suggest_choose("format", name, names, LENGTH_OF(names), &(size_t){0}, error);
}

/* "tree.json" counts as ending in ".tree.json". */
static bool has_extension(const char *name, const char *extension)
{
    size_t length = strlen(name);
    size_t extension_length = strlen(extension);
    if (length >= extension_length)
        return strcasecmp(name + length - extension_length, extension) == 0;
    return strchr(name, '.') && strcasecmp(name, extension + 1) == 0;
}

/* The longest extension wins, and any extension beats a prefix. */
const struct format *format_for_path(const char *path)
{
    const char *name = path_base_name(path);
    const struct format *best = NULL;
    size_t best_length = 0;
    for (size_t i = 0; i < format_table_length; i++) {
        const struct format *format = &format_table[i];
        if (!best && format->prefix && string_starts_with(name, format->prefix))
            best = format;
        for (size_t j = 0; j < FORMAT_MAX_EXTENSIONS && format->extensions[j]; j++) {
            size_t length = strlen(format->extensions[j]);
            if (length > best_length && has_extension(name, format->extensions[j])) {
                best = format;
                best_length = length;
            }
        }
    }
    return best;
}

const char *format_type_name(const struct profile *profile, enum type_id type)
{
    return type >= TYPE_EVENTS ? imported_type(profile, type).title : type_table[type].name;
}

enum arrangement format_arrangement(const struct format *format)
{
    if (format->write == html_write)
        return ARRANGE_PAGE;
    return format == format_named("text") || format == format_named("json") ? ARRANGE_TABLES
                                                                            : ARRANGE_STACKS;
}
