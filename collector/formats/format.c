#include "formats/format.h"

#include <string.h>

#include "analysis/fold.h"
#include "formats/folded.h"
#include "formats/html.h"
#include "formats/json.h"
#include "formats/plain.h"
#include "formats/svg.h"

const struct format format_table[] = {
    {"text", ".txt", "the summary, or one type's functions", true, plain_write},
    {"json", ".json", "one type's functions and warnings, for scripts", true, json_write},
    {"folded", ".folded", "one stack a line, for other tools", false, folded_write},
    {"svg", ".svg", "one type's flame graph", false, svg_write},
    {"html", ".html", "the offline page, with every type", true, html_write},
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

const struct format *format_for_path(const char *path)
{
    const char *extension = strrchr(path_base_name(path), '.');
    for (size_t i = 0; extension && i < format_table_length; i++) {
        if (strcasecmp(extension, format_table[i].extension) == 0)
            return &format_table[i];
    }
    return NULL;
}

struct fold *report_fold(const struct report *report)
{
    const struct selection *known = report->findings->selection;
    return known->type == report->query->type
               ? fold_new_from(report->profile, known, report->query->group_by)
               : fold_new(report->profile, report->query);
}
