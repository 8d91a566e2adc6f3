#include "formats/table.h"

#include "base/memory.h"

#include <ctype.h>

enum { COLUMN_GAP = 2 };

struct text *table_cell(struct table *table)
{
    array_push(&table->cells, (struct text){0});
    return array_last(&table->cells);
}

void table_add(struct table *table, const char *text)
{
    text_add(table_cell(table), text);
}

void table_add_capitals(struct table *table, const char *text)
{
    struct text *cell = table_cell(table);
    for (; *text; text++)
        text_format(cell, "%c", toupper((unsigned char)*text));
}

void table_finish(struct table *table, FILE *out, bool colour)
{
    size_t *widths = memory_zeroed(table->column_count, sizeof *widths);
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = string_characters(text_string(&table->cells.items[i]));
        if (width > widths[i % table->column_count])
            widths[i % table->column_count] = width;
    }
    for (size_t i = 0; i < table->cells.count; i++) {
        const char *cell = text_string(&table->cells.items[i]);
        size_t column = i % table->column_count;
        fprintf(out, "%s%s", colour && i == 0 ? STYLE_BOLD : "", cell);
        if (column + 1 < table->column_count)
            fprintf(out, "%*s", (int)(widths[column] - string_characters(cell) + COLUMN_GAP), "");
        else
            fprintf(out, "%s\n", colour && i == column ? STYLE_PLAIN : "");
        text_free(&table->cells.items[i]);
    }
    array_free(&table->cells);
    free(widths);
}
