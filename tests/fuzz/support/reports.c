#include "reports.h"

#include <jansson.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../fuzz.h"
#include "formats/leaks_json.h"
#include "formats/leaks_text.h"
#include "symbols/elf_file.h"
#include "symbols/symbols.h"

bool __wrap_elf_file_open(struct elf_file *file, const char *path);
bool __wrap_elf_file_open(struct elf_file *file, const char *path)
{
    (void)path;
    *file = (struct elf_file){0};
    return false;
}

const char *file_holding(const void *bytes, size_t size_bytes)
{
    static char path[sizeof "/proc/self/fd/2147483647"];
    static int descriptor = -1;
    if (descriptor < 0)
        descriptor = memfd_create("input", MFD_CLOEXEC);
    REQUIRE(ftruncate(descriptor, 0) == 0);
    REQUIRE(pwrite(descriptor, bytes, size_bytes, 0) == (ssize_t)size_bytes);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}

void require_clean(const char *bytes, size_t length)
{
    struct text clean = {0};
    for (const char *end = bytes + length; bytes < end;) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        size_t line_length = (size_t)((newline ? newline : end) - bytes);
        text_truncate(&clean, 0);
        text_add_clean(&clean, bytes, line_length);
        REQUIRE(clean.length == line_length);
        bytes += line_length + 1;
    }
    text_free(&clean);
}

static void write_one(const struct format *format, const struct report *report)
{
    char *bytes = NULL;
    size_t length = 0;
    struct error error;
    FILE *out = open_memstream(&bytes, &length);
    bool is_text = strcmp(format->name, "text") == 0;
    bool is_json = strcmp(format->name, "json") == 0;
    bool must_refuse = strcmp(format->name, "cpuprofile") == 0 &&
                       type_table[report->query->type].unit != UNIT_MICROSECONDS;
    if (report->leaks && is_text)
        leaks_text_write(out, report, report->leaks);
    else if (report->leaks && is_json)
        leaks_json_write(out, report, report->leaks);
    else if (!report->leaks)
        REQUIRE(format->write(out, report, &error) != must_refuse);
    fclose(out);
    if (is_text || strcmp(format->name, "folded") == 0)
        require_clean(bytes, length);
    if (is_json) {
        json_t *document = json_loadb(bytes, length, 0, NULL);
        REQUIRE(document);
        json_decref(document);
    }
    free(bytes);
}

void reports_write_all(struct profile *profile, const struct query *query)
{
    /* A random seed would move the heap's addresses, some of which are hashed. */
    json_object_seed(1);
    struct symbols *symbols = symbols_new(profile, NULL);
    symbols_resolve(symbols);
    symbols_free(symbols);
    struct findings *findings = findings_new(profile, query);
    struct leaks *leaks = leaks_new(profile, query, NULL);
    struct report report = {
        .profile = profile, .query = query, .findings = findings, .recording = "a.prof"};
    for (size_t i = 0; i < format_table_length; i++) {
        report.leaks = NULL;
        write_one(&format_table[i], &report);
        report.leaks = leaks;
        write_one(&format_table[i], &report);
    }
    leaks_free(leaks);
    findings_free(findings);
}
