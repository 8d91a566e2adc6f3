#include "symbols/perf_map.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/strings.h"
#include "symbols/jit_name.h"
#include "wire/wire.h"

enum {
    MAX_LINE_BYTES = WIRE_STRING_MAX_BYTES / 4, /* Making text clean can make it 4 times as long. */
    MAX_CODE_BYTES = 1 << 28
};

#define BLANKS " \t"

/* Reads a number and the blanks after it. */
static bool read_hex(const char **cursor, uint64_t *number)
{
    char *end;
    if (!isxdigit((unsigned char)**cursor))
        return false;
    errno = 0;
    *number = strtoull(*cursor, &end, HEXADECIMAL);
    *cursor = end + strspn(end, BLANKS);
    return !errno && *cursor > end;
}

static void add_line(struct perf_map *map)
{
    struct text *line = &map->line;
    while (line->length && isspace((unsigned char)line->bytes[line->length - 1]))
        text_truncate(line, line->length - 1);
    if (!line->length)
        return;
    const char *rest = line->bytes;
    rest = string_past(rest, BYTE_ORDER_MARK);
    rest += strspn(rest, BLANKS);
    uint64_t start;
    uint64_t size_bytes;
    if (!read_hex(&rest, &start) || !read_hex(&rest, &size_bytes) || !*rest ||
        size_bytes > MAX_CODE_BYTES || start > UINT64_MAX - size_bytes) {
        map->bad_line_count += !map->is_in_pattern;
        return;
    }
    map->is_in_pattern = string_starts_with(rest, JIT_NAME_PATTERN_PREFIX);
    array_push(&map->entries,
               (struct perf_map_entry){start, (uint32_t)size_bytes, (uint32_t)map->names.length});
    text_add_bytes(&map->names, rest, strlen(rest) + 1);
}

void perf_map_add(struct perf_map *map, const char *bytes, size_t size_bytes)
{
    while (size_bytes) {
        const char *end = memchr(bytes, '\n', size_bytes);
        size_t length = end ? (size_t)(end - bytes) : size_bytes;
        size_t room = MAX_LINE_BYTES - map->line.length;
        text_add_bytes(&map->line, bytes, length < room ? length : room);
        if (!end)
            return;
        add_line(map);
        text_truncate(&map->line, 0);
        bytes = end + 1;
        size_bytes -= length + 1;
    }
}

static int compare_addresses(const void *left, const void *right, void *context)
{
    const struct location *locations = context;
    return COMPARE(locations[*(const uint32_t *)left].address,
                   locations[*(const uint32_t *)right].address);
}

static size_t first_at_or_above(const uint64_t *addresses, size_t count, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (addresses[middle] < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* skips[i] is how far past i to look for an unnamed location, and 0 if i is one. Paths are
 * shortened on the way, so that overlapping entries cost no more than others. */
static size_t next_unnamed(uint32_t *skips, size_t index)
{
    while (skips[index]) {
        skips[index] += skips[index + skips[index]];
        index += skips[index];
    }
    return index;
}

static void name_location(struct code *code, uint32_t index, struct jit_name name)
{
    struct location *location = &code->locations.items[index];
    const struct function *function = &code->functions.items[name.function];
    location->frame_count = 0;
    location->is_stored = false;
    location->tier = (uint8_t)name.tier;
    code_add_frame(code, index, name.function, function->file, function->line);
}

size_t perf_map_name(const struct perf_map *map, struct code *code, uint32_t *locations,
                     size_t count)
{
    if (!count)
        return 0;
    qsort_r(locations, count, sizeof *locations, compare_addresses, code->locations.items);
    uint64_t *addresses = memory_zeroed(count, sizeof *addresses);
    uint32_t *skips = memory_zeroed(count + 1, sizeof *skips);
    for (size_t i = 0; i < count; i++)
        addresses[i] = code->locations.items[locations[i]].address;

    size_t left_count = count;
    for (size_t index = map->entries.count; left_count && index-- > 0;) {
        const struct perf_map_entry *entry = &map->entries.items[index];
        struct jit_name name = {0};
        for (size_t i = next_unnamed(skips, first_at_or_above(addresses, count, entry->start));
             i < count && addresses[i] - entry->start < entry->size_bytes;
             i = next_unnamed(skips, i)) {
            if (!name.function)
                name = jit_name_read(code, map->names.bytes + entry->name_offset);
            name_location(code, locations[i], name);
            skips[i] = 1;
            left_count--;
        }
    }
    for (size_t i = 0, kept = 0; i < count; i++) {
        if (!skips[i])
            locations[kept++] = locations[i];
    }
    free(skips);
    free(addresses);
    return left_count;
}

void perf_map_free(struct perf_map *map)
{
    array_free(&map->entries);
    text_free(&map->names);
    text_free(&map->line);
    *map = (struct perf_map){0};
}
