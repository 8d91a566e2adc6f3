#include "formats/page_pack.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

#include "base/array.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"

enum {
    LOG_STEPS_PER_DOUBLING = 128,
    /* The page is written while the user waits, so speed counts for more than size. */
    DEFLATE_LEVEL = 4,
    BYTE_BITS = 8,
    BASE64_BITS = 6,
    BASE64_GROUP_BYTES = 3,
    BASE64_GROUP_DIGITS = 4
};

struct column_data {
    ARRAY(uint8_t) bytes;
    int64_t previous;
};

struct page_table {
    struct page_table *next;
    char *name;
    const struct page_column *columns;
    size_t column_count;
    uint32_t rows;
    struct column_data data[];
};

struct page_pack {
    json_t *manifest;
    json_t *strings; /* Owned by the manifest. */
    struct map string_index;
    struct page_table *tables;
};

struct page_pack *page_pack_new(void)
{
    struct page_pack *pack = memory_zeroed(1, sizeof *pack);
    pack->manifest = memory_checked(json_object());
    pack->strings = json_pack("[s]", "");
    page_pack_set(pack, "strings", pack->strings);
    return pack;
}

void page_pack_free(struct page_pack *pack)
{
    if (!pack)
        return;
    while (pack->tables) {
        struct page_table *table = pack->tables;
        pack->tables = table->next;
        for (size_t i = 0; i < table->column_count; i++)
            array_free(&table->data[i].bytes);
        free(table->name);
        free(table);
    }
    json_decref(pack->manifest);
    map_free(&pack->string_index);
    free(pack);
}

void page_pack_set(struct page_pack *pack, const char *key, json_t *value)
{
    json_object_set_new(pack->manifest, key, memory_checked(value));
}

int64_t page_pack_string(struct page_pack *pack, const char *string)
{
    if (!*string)
        return 0;
    uint32_t *index = map_at(&pack->string_index, (uintptr_t)string, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)json_array_size(pack->strings);
        json_array_append_new(pack->strings, memory_checked(json_string(string)));
    }
    return *index;
}

struct page_table *page_pack_table(struct page_pack *pack, const char *name,
                                   const struct page_column *columns, size_t column_count)
{
    struct page_table *table = memory_zeroed(1, sizeof *table + column_count * sizeof *table->data);
    table->next = pack->tables;
    table->name = memory_copy_string(name);
    table->columns = columns;
    table->column_count = column_count;
    pack->tables = table;
    return table;
}

static void add_varint(struct column_data *column, int64_t value)
{
    array_reserve(&column->bytes, column->bytes.count + VARINT_MAX_BYTES);
    column->bytes.count +=
        varint_write(column->bytes.items + column->bytes.count, zigzag_from(value));
}

uint32_t page_table_add_row(struct page_table *table, const int64_t *values, size_t count)
{
    assert(count == table->column_count);
    for (size_t i = 0; i < count; i++) {
        struct column_data *column = &table->data[i];
        add_varint(column, (int64_t)((uint64_t)values[i] - (uint64_t)column->previous));
        if (table->columns[i].coding == PAGE_DELTA)
            column->previous = values[i];
    }
    return table->rows++;
}

void page_table_add_blank(struct page_table *table)
{
    int64_t *zeros = memory_zeroed(table->column_count, sizeof *zeros);
    page_table_add_row(table, zeros, table->column_count);
    free(zeros);
}

int64_t page_log(double value)
{
    return value > 0 && isfinite(value) ? llround(log2(1 + value) * LOG_STEPS_PER_DOUBLING) : 0;
}

/* Moves the table's columns to the end of `bytes`, and says where they went. */
static json_t *place_table(struct page_table *table, struct text *bytes)
{
    static const char *const coding_names[] = {"plain", "delta", "log"};
    json_t *columns = memory_checked(json_object());
    for (size_t i = 0; i < table->column_count; i++) {
        json_t *place = json_pack("{sI ss}", "offset", (json_int_t)bytes->length, "coding",
                                  coding_names[table->columns[i].coding]);
        json_object_set_new(columns, table->columns[i].name, memory_checked(place));
        struct column_data *column = &table->data[i];
        text_add_bytes(bytes, column->bytes.items, column->bytes.count);
        array_free(&column->bytes);
    }
    return memory_checked(
        json_pack("{sI so}", "rows", (json_int_t)table->rows, "columns", columns));
}

/* The manifest, a zero byte, then every column. */
static struct text serialise(struct page_pack *pack)
{
    struct text columns = {0};
    json_t *tables = memory_checked(json_object());
    for (struct page_table *table = pack->tables; table; table = table->next)
        json_object_set_new(tables, table->name, place_table(table, &columns));
    page_pack_set(pack, "tables", tables);

    struct text whole = {0};
    char *manifest = memory_checked(json_dumps(pack->manifest, JSON_COMPACT));
    text_add_bytes(&whole, manifest, strlen(manifest) + 1);
    text_add_bytes(&whole, text_string(&columns), columns.length);
    free(manifest);
    text_free(&columns);
    return whole;
}

static void write_base64(FILE *out, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < length; start += BASE64_GROUP_BYTES) {
        uint32_t group = 0;
        for (size_t i = start; i < start + BASE64_GROUP_BYTES; i++)
            group = group << BYTE_BITS | (i < length ? bytes[i] : 0);
        for (size_t i = 0; i < BASE64_GROUP_DIGITS; i++) {
            size_t shift = BASE64_BITS * (BASE64_GROUP_DIGITS - 1 - i);
            char digit = digits[(group >> shift) % (1 << BASE64_BITS)];
            putc_unlocked(start + i <= length ? digit : '=', out);
        }
    }
}

bool page_pack_write(struct page_pack *pack, FILE *out, struct error *error)
{
    struct text whole = serialise(pack);
    uLongf length = compressBound(whole.length);
    uint8_t *deflated = memory_resize(NULL, length, 1);
    int status = compress2(deflated, &length, (Bytef *)whole.bytes, whole.length, DEFLATE_LEVEL);
    if (status == Z_OK)
        write_base64(out, deflated, length);
    free(deflated);
    text_free(&whole);
    if (status != Z_OK) {
        error_set(error, "cannot compress the graph's data: %s", zError(status));
        return error_advise(error, "Narrow the report with --process, --from or --to.");
    }
    return true;
}
