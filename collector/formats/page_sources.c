#include "formats/page_sources.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/strings.h"
#include "base/text_file.h"
#include "base/units.h"
#include "formats/json_parts.h"
#include "symbols/roots.h"

enum {
    CONTEXT_LINES = 3,
    TAB_COLUMNS = 4,
    MAX_LINE_CHARACTERS = 300,
    MAX_FILE_BYTES = 16 << 20,
    MAX_TOTAL_BYTES = 4 << 20

};

/* Whoever made the recording chose its paths, and could name a key or a password file. */
static bool is_named_as_source(const char *path)
{
    static const char *const endings[] = {
        ".c",   ".h",   ".cc",  ".cpp", ".cxx", ".c++", ".C",   ".hh",  ".hpp", ".hxx",
        ".inc", ".inl", ".ipp", ".tcc", ".rs",  ".go",  ".zig", ".d",   ".f",   ".f90",
        ".s",   ".S",   ".y",   ".l",   ".py",  ".js",  ".mjs", ".cjs", ".ts"};
    for (size_t i = 0; i < LENGTH_OF(endings); i++) {
        if (string_ends_with(path, endings[i]))
            return true;
    }
    return false;
}

static bool read_as_senders(struct text_file *file, const char *path, const struct profile *profile)
{
    struct error error;
    if (!profile->sender_uid)
        return text_file_read(file, path, MAX_FILE_BYTES, &error);
    int descriptor = roots_open_for_all(profile, path);
    if (descriptor < 0)
        return false;
    char *link = memory_format("/proc/self/fd/%d", descriptor);
    bool ok = text_file_read(file, link, MAX_FILE_BYTES, &error);
    free(link);
    close(descriptor);
    return ok;
}

/* Gives NULL, or why the file is not embedded. `path` has had its links followed. */
static const char *read_source(struct text_file *file, const char *path,
                               const struct profile *profile)
{
    int64_t run_unix_us = profile->start_unix_us;
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return "The file was not found when the page was made.";
    if (!S_ISREG(status.st_mode) || !is_named_as_source(path))
        return "It is not a regular file with the name of a source file.";
    int64_t seconds = run_unix_us / SECOND_US;
    if (status.st_mtim.tv_sec > seconds ||
        (status.st_mtim.tv_sec == seconds &&
         status.st_mtim.tv_nsec / MICROSECOND_NS > run_unix_us % SECOND_US))
        return "The file is newer than the run, so its lines may have moved.";
    if (!read_as_senders(file, path, profile))
        return "The file is unreadable, too large, or not text.";
    return NULL;
}

static void add_line(json_t *lines, size_t number, const char *bytes, size_t length,
                     size_t *total_bytes)
{
    struct text clean = {0};
    for (const char *end = bytes + length; bytes < end;) {
        const char *tab = memchr(bytes, '\t', (size_t)(end - bytes));
        text_add_clean(&clean, bytes, (size_t)((tab ? tab : end) - bytes));
        if (tab)
            text_format(&clean, "%*s", TAB_COLUMNS - (int)(clean.length % TAB_COLUMNS), "");
        bytes = tab ? tab + 1 : end;
    }
    struct text cut = {0};
    text_add_cut(&cut, text_string(&clean), MAX_LINE_CHARACTERS);
    char *key = memory_format("%zu", number);
    put(lines, key, json_string(text_string(&cut)));
    *total_bytes += strlen(key) + cut.length;
    free(key);
    text_free(&cut);
    text_free(&clean);
}

/* The frames are one file's, in order of line. Gives NULL, or why some lines are missing. */
static const char *add_lines(json_t *lines, const char *text, const struct frame *frame,
                             const struct frame *end, size_t *total_bytes)
{
    for (size_t number = 1; *text; number++) {
        while (frame < end && (size_t)frame->line + CONTEXT_LINES < number)
            frame++;
        if (frame == end)
            break;
        if (*total_bytes > MAX_TOTAL_BYTES)
            return "The page has reached its limit of source text.";
        size_t length = strcspn(text, "\n");
        if (number + CONTEXT_LINES >= frame->line)
            add_line(lines, number, text, length - (length && text[length - 1] == '\r'),
                     total_bytes);
        text += length + (text[length] == '\n');
    }
    return NULL;
}

static json_t *describe_file(const struct frame *first, const struct frame *end,
                             const struct profile *profile, size_t *total_bytes)
{
    json_t *lines = memory_checked(json_object());
    struct text_file file = {0};
    char *path = first->file[0] == '/' ? realpath(first->file, NULL) : NULL;
    const char *problem = read_source(&file, path, profile);
    if (!problem)
        problem = add_lines(lines, text_string(&file.text), first, end, total_bytes);
    free(path);
    text_file_free(&file);
    return json_pack("{so ss}", "lines", lines, "problem", problem ? problem : "");
}

static int by_file_then_line(const void *left, const void *right)
{
    const struct frame *first = left;
    const struct frame *second = right;
    int order = strcmp(first->file, second->file);
    return order ? order : COMPARE(first->line, second->line);
}

void page_sources_add(struct page_pack *pack, const struct page_code *tables,
                      const struct profile *profile)
{
    size_t count;
    const struct frame *unsorted = page_code_lines(tables, &count);
    ARRAY(struct frame) frames = {0};
    for (size_t i = 0; i < count; i++)
        array_push(&frames, unsorted[i]);
    array_sort(&frames, by_file_then_line);
    json_t *sources = memory_checked(json_object());
    size_t total_bytes = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(frames.items[end].file, frames.items[first].file) == 0)
            end++;
        put(sources, frames.items[first].file,
            describe_file(&frames.items[first], &frames.items[end], profile, &total_bytes));
    }
    page_pack_set(pack, "sources", sources);
    array_free(&frames);
}
