#include "import/document.h"

#include "base/strings.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#define BLANKS " \t\r\n"

enum { MAX_PARSED_BYTES = 1 << 30 };

static const char *past_mark(const struct text_file *file)
{
    const char *start = text_string(&file->text);
    return string_past(start, BYTE_ORDER_MARK);
}

static const char *past_blanks(const char *next)
{
    return next + strspn(next, BLANKS);
}

static bool object_has_key(const char *next, const char *quoted_key)
{
    if (*next != '{' || *past_blanks(next + 1) != '"')
        return false;
    while ((next = strstr(next, quoted_key))) {
        next += strlen(quoted_key);
        if (*past_blanks(next) == ':')
            return true;
    }
    return false;
}

bool document_has_key(const struct text_file *head, const char *quoted_key)
{
    return object_has_key(past_blanks(past_mark(head)), quoted_key);
}

bool document_lists_key(const struct text_file *head, const char *quoted_key)
{
    const char *next = past_blanks(past_mark(head));
    return *next == '[' && object_has_key(past_blanks(next + 1), quoted_key);
}

void document_close_list(struct text_file *file)
{
    size_t length = file->text.length;
    while (length && strchr(BLANKS ",", file->text.bytes[length - 1]))
        length--;
    if (length && *past_blanks(past_mark(file)) == '[' && file->text.bytes[length - 1] == '}') {
        text_truncate(&file->text, length);
        text_add(&file->text, "]");
    }
}

/* Jansson's nodes can take a hundred times the room of their text, so they are costed first. */
static bool fits_in_memory(const char *next)
{
    static const uint8_t node_bytes[UCHAR_MAX + 1] = {
        ['{'] = 240, ['['] = 160, [':'] = 80, [','] = 48, ['"'] = 16};
    size_t total_bytes = 0;
    for (; *next && total_bytes <= MAX_PARSED_BYTES; next++)
        total_bytes += 1U + node_bytes[(unsigned char)*next];
    return total_bytes <= MAX_PARSED_BYTES;
}

json_t *document_parse(struct importer *importer, struct text_file *file)
{
    if (!fits_in_memory(past_mark(file))) {
        importer_exceed(importer, MAX_PARSED_BYTES, "bytes of memory for parsed JSON");
        return NULL;
    }
    json_error_t problem;
    json_t *root = json_loads(past_mark(file), JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &problem);
    text_file_free(file);
    if (!root) {
        importer->place_noun = "line";
        importer->place = (size_t)problem.line;
        importer_fail(importer, "bad JSON at column %d: %s", problem.column, problem.text);
    }
    return root;
}

double document_number(struct importer *importer, const json_t *value, const char *what)
{
    if (!json_is_number(value))
        importer_fail(importer, "%s is %s", what, value ? "not a number" : "missing");
    return json_number_value(value);
}

uint32_t document_index(struct importer *importer, const json_t *value, const char *what)
{
    double number = document_number(importer, value, what);
    if (number >= 0 && number < UINT32_MAX && number == floor(number))
        return (uint32_t)number;
    return importer_fail(importer, "%s is %g, and must be a whole number below 2^32", what, number);
}

const json_t *document_array(struct importer *importer, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_array(value))
        importer_fail(importer, "\"%s\" is %s", key, value ? "not a list" : "missing");
    return value;
}

const char *document_string(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

uint32_t document_line(const json_t *object, const char *key, int first_line)
{
    const json_t *value = json_object_get(object, key);
    double line = json_number_value(value) + 1 - first_line;
    return json_is_number(value) && line > 0 && line < UINT32_MAX ? (uint32_t)line : 0;
}
