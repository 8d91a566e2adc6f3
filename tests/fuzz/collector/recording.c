/* Every record reader, then every analysis and format. The input spells a recording as text, which
 * is given good lengths, checksums and compression. Each line is one of:
 *   KIND FIELD...   A record. A field is a number, ^N for 2^N, or a string, in which a comma is a
 *                   zero byte. A time is twice its microseconds, and 0 is also the empty string.
 *   @ STREAM FLAGS  Ends the chunk with those flags, and goes on in that stream.
 *   ? TYPE GROUPING FROM TO COPIES   The query, and how often the recording is given, less one. */
#include <ctype.h>
#include <limits.h>

#include "../fuzz.h"
#include "../support/reports.h"
#include "base/memory.h"
#include "import/import.h"
#include "recording/encoder.h"

enum { STREAMS = 8, DECIMAL = 10, MAX_COPIES = 2, MAX_CHANGES = 8 };

struct script {
    struct encoder streams[STREAMS];
    struct encoder *out;
    struct text file;
    struct query query;
    uint64_t copies;
};

static uint64_t number_in(const char *word)
{
    if (word && *word == '^')
        return UINT64_C(1) << strtoull(word + 1, NULL, DECIMAL) % (sizeof(uint64_t) * CHAR_BIT);
    return word ? strtoull(word, NULL, DECIMAL) : 0;
}

static uint64_t next_number(char **rest)
{
    return number_in(strsep(rest, " "));
}

static void add_field(struct encoder *out, char *word)
{
    if (*word == '^' || isdigit((unsigned char)*word)) {
        encoder_number(out, number_in(word));
        return;
    }
    size_t length = strlen(word);
    for (char *comma = word; (comma = strchr(comma, ','));)
        *comma++ = '\0';
    encoder_bytes(out, word, length);
}

static void end_chunk(struct script *script, uint64_t flags)
{
    encoder_chunk(script->out, flags & WIRE_CHUNK_CHECKPOINT);
    text_add_bytes(&script->file, text_string(&script->out->chunks), script->out->chunks.length);
    text_truncate(&script->out->chunks, 0);
}

static void read_query(struct script *script, char *rest)
{
    struct query query = {.type = next_number(&rest) % TYPE_COUNT, .has_type = true};
    struct error error;
    query.group_by = next_number(&rest) % (GROUP_THREAD + 1);
    query.from_us = (uint32_t)next_number(&rest);
    query.to_us = (uint32_t)next_number(&rest);
    script->copies = next_number(&rest) % MAX_COPIES;
    if (query_check(&query, &error))
        script->query = query;
}

static void read_line(struct script *script, char *rest)
{
    const char *first = strsep(&rest, " ");
    if (*first == '@') {
        uint64_t stream = next_number(&rest) % STREAMS;
        end_chunk(script, next_number(&rest));
        script->out = &script->streams[stream];
        script->out->stream_id = stream;
    } else if (*first == '?') {
        read_query(script, rest);
    } else if (*first) {
        while (rest)
            add_field(script->out, strsep(&rest, " "));
        encoder_record(script->out, (uint32_t)number_in(first));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    struct script script = {.out = script.streams};
    char *lines = fuzz_string(bytes, size_bytes);
    for (char *rest = lines; rest;)
        read_line(&script, strsep(&rest, "\n"));
    end_chunk(&script, 0);

    const char *path = file_holding(text_string(&script.file), script.file.length);
    struct profile *profile = profile_new();
    struct error error;
    bool ok = true;
    for (uint64_t i = 0; ok && i <= script.copies; i++)
        ok = import_read(profile, path, &error);
    if (ok)
        reports_write_all(profile, &script.query);
    else
        REQUIRE(*error.cause && *error.next_step);

    profile_free(profile);
    for (size_t i = 0; i < STREAMS; i++)
        encoder_free(&script.streams[i]);
    text_free(&script.file);
    free(lines);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size_bytes, size_t max_bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size_bytes, size_t max_bytes, unsigned seed);

/* The word or the line at a random place. */
static char *pick(char *lines, const char *separators, unsigned *seed, int *length)
{
    char *start = lines + (size_t)rand_r(seed) % (strlen(lines) + 1);
    while (start > lines && !strchr(separators, start[-1]))
        start--;
    *length = (int)strcspn(start, separators);
    return start;
}

/* Gives the lines with one field at an edge of its range, or with a field or a line repeated. */
static char *change(char *lines, unsigned *seed)
{
    static const char *const edges[] = {
        "0",        "1",   "2",   "3",   "4",   "101",        "^20",
        "^31",      "^40", "^52", "^53", "^56", "4294967295", "9007199254740991",
        "\x1b<\xff"};
    enum { SET_TO_EDGE, COPY_FIELD, INSERT_LINE, REPLACE_LINE, WAYS };
    int way = rand_r(seed) % WAYS;
    const char *separators = way < INSERT_LINE ? " \n" : "\n";
    int old_length;
    int new_length;
    const char *place = pick(lines, separators, seed, &old_length);
    const char *text = pick(lines, separators, seed, &new_length);
    if (way == SET_TO_EDGE) {
        text = edges[(size_t)rand_r(seed) % LENGTH_OF(edges)];
        new_length = (int)strlen(text);
    }
    char *changed = memory_format("%.*s%.*s%s%s", (int)(place - lines), lines, new_length, text,
                                  way == INSERT_LINE ? "\n" : "",
                                  way == INSERT_LINE ? place : place + old_length);
    free(lines);
    return changed;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size_bytes, size_t max_bytes, unsigned seed)
{
    int changes = rand_r(&seed) % MAX_CHANGES;
    if (!changes)
        return LLVMFuzzerMutate(bytes, size_bytes, max_bytes);
    char *lines = fuzz_string(bytes, size_bytes);
    while (changes--)
        lines = change(lines, &seed);
    size_bytes = strnlen(lines, max_bytes);
    memcpy(bytes, lines, size_bytes);
    free(lines);
    return size_bytes;
}
