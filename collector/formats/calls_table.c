#include "formats/calls_table.h"

#include "formats/row_names.h"
#include "formats/summary_parts.h"

enum { COLUMNS = 3 };

struct calls_table calls_table_start(const struct report *report, const struct fold *fold,
                                     const char *amount, const char *heading)
{
    struct calls_table calls = {report, fold, {.column_count = COLUMNS}};
    table_add(&calls.table, amount);
    table_add(&calls.table, "SHARE");
    table_add(&calls.table, heading);
    return calls;
}

void calls_table_add(struct calls_table *calls, const char *lead, uint32_t index, int64_t weight)
{
    const struct fold *fold = calls->fold;
    const struct function *function = &fold->functions.items[index].function;
    table_add(&calls->table, units_show(type_table[fold->type].unit, (double)weight).text);
    table_add(&calls->table, units_share((double)weight, (double)fold->total.weight).text);
    struct text *cell = table_cell(&calls->table);
    text_add(cell, lead);
    summary_add_place(cell, calls->report, index ? function->name : "(nothing: it is a root)",
                      function->file, function->line);
    row_name_add_binary(cell, &calls->report->profile->code, function);
}
