#include "base/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/strings.h"
#include "base/units.h"

static bool read_bytes(struct text *text, const char *path, size_t max_bytes, struct error *error)
{
    FILE *in = fopen(path, "rbe");
    int failure = in ? 0 : errno;
    while (in && text->length <= max_bytes && !feof(in) && !failure) {
        char piece[BUFSIZ];
        size_t length = fread(piece, 1, sizeof piece, in);
        failure = ferror(in) ? errno : 0;
        text_add_bytes(text, piece, length);
    }
    if (in)
        fclose(in);
    if (failure) {
        error_set(error, "cannot read %s: %s", path, strerror(failure));
        return error_advise(error, "Give the path of a text file that you can read.");
    }
    if (text->length <= max_bytes)
        return true;
    error_set(error, "%s is larger than the limit of %s", path, units_size(max_bytes).text);
    return error_advise(error, "Check that it is the right file, or split it.");
}

/* NULL unless it starts with UTF-16's mark, or with an ASCII character in UTF-16. */
static const char *wide_encoding(const struct text *text)
{
    const char *bytes = text_string(text);
    if (text->length < 2)
        return NULL;
    if (string_starts_with(bytes, "\xff\xfe") || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    return string_starts_with(bytes, "\xfe\xff") || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

static bool convert(struct text *text, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    size_t in_left = text->length;
    size_t out_left = 2 * text->length;
    char *converted = memory_zeroed(out_left, 1);
    char *in = text->bytes;
    char *out = converted;
    bool is_whole = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1;
    iconv_close(converter);
    text_truncate(text, 0);
    text_add_bytes(text, converted, (size_t)(out - converted));
    free(converted);
    return is_whole;
}

bool text_file_decode(struct text_file *file)
{
    const char *encoding = wide_encoding(&file->text);
    return (!encoding || convert(&file->text, encoding)) &&
           strlen(text_string(&file->text)) == file->text.length;
}

bool text_file_read(struct text_file *file, const char *path, size_t max_bytes, struct error *error)
{
    if (!read_bytes(&file->text, path, max_bytes, error))
        return false;
    if (text_file_decode(file))
        return true;
    error_set(error, "%s is not a text file", path);
    return error_advise(error, "Check that it is the right file, and save it as UTF-8.");
}

char *string_trim(char *string)
{
    /* Files that were joined have marks in the middle. */
    static const char *const blanks[] = {" ", "\t", "\f", "\xc2\xa0", BYTE_ORDER_MARK};
    size_t length = strlen(string);
    for (size_t i = 0; i < LENGTH_OF(blanks);) {
        size_t width = strlen(blanks[i]);
        bool starts = length >= width && memcmp(string, blanks[i], width) == 0;
        bool ends = length >= width && memcmp(string + length - width, blanks[i], width) == 0;
        string += starts ? width : 0;
        length -= starts || ends ? width : 0;
        i = starts || ends ? 0 : i + 1;
    }
    string[length] = '\0';
    return string;
}

char *text_file_next_line(struct text_file *file)
{
    if (file->offset >= file->text.length)
        return NULL;
    char *line = file->text.bytes + file->offset;
    size_t length = strcspn(line, "\r\n");
    file->offset += length + 1 + (line[length] == '\r' && line[length + 1] == '\n');
    file->line_number++;
    line[length] = '\0';
    return string_trim(line);
}

void text_file_free(struct text_file *file)
{
    text_free(&file->text);
}
