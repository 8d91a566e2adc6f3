#include "import/import.h"

#include <string.h>

#include "base/strings.h"
#include "import/readers.h"
#include "profile/command_line.h"
#include "recording/file.h"

enum { HEAD_BYTES = 1 << 20, PIECE_BYTES = 64 * 1024, MAX_FILE_BYTES = 1 << 30 };

struct reader {
    const char *format;
    bool is_binary;
    bool (*recognise)(struct text_file *head);
    bool (*read)(struct importer *importer, struct text_file *file);
};

/* The loosest come last. */
static const struct reader reader_table[] = {
    {"pprof", true, pprof_recognise, pprof_read},
    {"Chrome trace", false, chrome_trace_recognise, chrome_trace_read},
    {"heapprofile", false, heapprofile_recognise, heapprofile_read},
    {"speedscope", false, speedscope_recognise, speedscope_read},
    {"cpuprofile", false, cpuprofile_recognise, cpuprofile_read},
    {"callgrind", false, callgrind_recognise, callgrind_read},
    {"perf script", false, perf_script_recognise, perf_script_read},
    {"folded", false, folded_recognise, folded_read},
};

static bool is_fit(const struct reader *reader, const struct text *head)
{
    struct text_file copy = {0};
    text_add_bytes(&copy.text, head->bytes, head->length);
    /* The head may end within a character, so only zero bytes show that it is not text. */
    if (!reader->is_binary)
        text_file_decode(&copy);
    bool fits = (reader->is_binary || strlen(text_string(&copy.text)) == copy.text.length) &&
                reader->recognise(&copy);
    text_file_free(&copy);
    return fits;
}

static const struct reader *reader_for(const struct text *head)
{
    for (size_t i = 0; i < LENGTH_OF(reader_table); i++) {
        if (is_fit(&reader_table[i], head))
            return &reader_table[i];
    }
    return NULL;
}

static bool read_whole(struct input *input, struct text *bytes, struct error *error)
{
    for (size_t got_bytes = 1; got_bytes;) {
        char piece[PIECE_BYTES];
        if (!input_read(input, piece, sizeof piece, &got_bytes, error))
            return false;
        if (bytes->length + got_bytes > MAX_FILE_BYTES) {
            error_set(error, "%s is larger than the limit of %s for another tool's profile",
                      input_name(input), units_size(MAX_FILE_BYTES).text);
            return error_advise(error, "Split it, or profile a shorter run.");
        }
        text_add_bytes(bytes, piece, got_bytes);
    }
    return true;
}

static bool decode(struct importer *importer, struct text_file *file)
{
    return text_file_decode(file) || importer_fail(importer, "it stops being text after %zu bytes",
                                                   strlen(text_string(&file->text)));
}

static bool read_with(const struct reader *reader, struct profile *profile, struct input *input,
                      struct error *error)
{
    struct text_file file = {0};
    struct importer importer = importer_start(profile, input_name(input), reader->format, error);
    bool ok = read_whole(input, &file.text, error) &&
              (reader->is_binary || decode(&importer, &file)) && reader->read(&importer, &file) &&
              importer_finish(&importer);
    importer_free(&importer);
    text_file_free(&file);
    return ok;
}

static bool starts_as_recording(const struct text *head)
{
    const uint32_t marker = WIRE_MARKER;
    return head->length >= sizeof marker && memcmp(head->bytes, &marker, sizeof marker) == 0;
}

/* The files that people try first, and that another tool must convert or make again. */
static bool refuse_raw_file(const struct text *head, const char *path, struct error *error)
{
    static const struct {
        const char *magic;
        const char *what;
        const char *command; /* What comes before the file's name, */
        const char *rest;    /* and after it. NULL if the command takes none. */
    } kinds[] = {
        {"PERFILE2", "perf's binary data", "perf script -F +pid -i ", " | prof report -"},
        {"FLR", "a Java Flight Recorder file", "jfrconv -o pprof ", " out.pprof"},
        {"{\"snapshot\":", "a heap snapshot, which holds objects and not stacks",
         "node --heap-prof SCRIPT", NULL},
    };
    for (size_t i = 0; i < LENGTH_OF(kinds); i++) {
        if (!string_starts_with(text_string(head), kinds[i].magic))
            continue;
        /* A folded stack can start with any name. */
        if (*kinds[i].magic != '{' && strlen(text_string(head)) == head->length)
            continue;
        error_set(error, "%s is %s", path_is_standard(path) ? "standard input" : path,
                  kinds[i].what);
        struct text command = {0};
        text_add(&command, kinds[i].command);
        if (kinds[i].rest) {
            command_line_quote(&command, path_is_standard(path) ? "FILE" : path);
            text_add(&command, kinds[i].rest);
        }
        error_advise(error, "To get a profile that prof reads, run `%s`.", text_string(&command));
        text_free(&command);
        return true;
    }
    return false;
}

static bool read_input(struct profile *profile, struct input *input, const char *path,
                       struct error *error)
{
    const struct text *head = input_peek(input, sizeof(uint32_t), error);
    if (head && starts_as_recording(head))
        return recording_read_input(profile, input, error);
    if (!head || !input_peek(input, HEAD_BYTES, error) || refuse_raw_file(head, path, error))
        return false;
    const struct reader *reader = reader_for(head);
    /* A recording whose start is damaged can still be read. */
    return reader ? read_with(reader, profile, input, error)
                  : recording_read_input(profile, input, error);
}

bool import_read(struct profile *profile, const char *path, struct error *error)
{
    struct input *input = input_open(path, error);
    bool ok = input && read_input(profile, input, path, error);
    input_close(input);
    return ok;
}
