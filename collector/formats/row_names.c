#include "formats/row_names.h"

#include <string.h>

#include "analysis/function_names.h"

enum { MAX_LEVELS = 3 };

struct rivals {
    ARRAY(const char *) names;
};

/* The caller frees it. */
static char *shown(const char *name, int levels, size_t max_characters)
{
    struct text whole = {0};
    struct text cut = {0};
    name_add_nested(&whole, name, levels);
    text_add_cut(&cut, text_string(&whole), levels ? 2 * max_characters : max_characters);
    text_free(&whole);
    return text_take(&cut);
}

/* Keeps the rivals that look just like this. */
static void keep_alike(struct rivals *rivals, const char *look, int levels, size_t max_characters)
{
    size_t count = 0;
    for (size_t i = 0; i < rivals->names.count; i++) {
        char *other = shown(rivals->names.items[i], levels, max_characters);
        if (strcmp(look, other) == 0)
            rivals->names.items[count++] = rivals->names.items[i];
        free(other);
    }
    rivals->names.count = count;
}

/* Names can come to look alike only after their first bracket, or where they are cut. */
static struct rivals find_rivals(const struct code *code, const char *name, size_t max_characters)
{
    struct rivals rivals = {0};
    size_t length = strcspn(name, "<");
    if (!name[length] && length < max_characters)
        return rivals;
    length = length < max_characters ? length : max_characters - 1;
    for (size_t i = 1; i < code->functions.count; i++) {
        const char *other = code->functions.items[i].name;
        if (strncmp(other, name, length) == 0 && strcmp(other, name) != 0)
            array_push(&rivals.names, other);
    }
    return rivals;
}

void row_name_add(struct text *text, const struct code *code, const char *name,
                  size_t max_characters)
{
    struct rivals rivals = find_rivals(code, name, max_characters);
    char *look = NULL;
    for (int levels = 0; !look || (rivals.names.count && levels <= MAX_LEVELS); levels++) {
        free(look);
        look = shown(name, levels, max_characters);
        keep_alike(&rivals, look, levels, max_characters);
    }
    text_add(text, look);
    size_t rank = 1;
    for (size_t i = 0; i < rivals.names.count; i++)
        rank += strcmp(rivals.names.items[i], name) < 0;
    if (rivals.names.count)
        text_format(text, " [%zu]", rank);
    free(look);
    array_free(&rivals.names);
}

void row_name_add_binary(struct text *text, const struct code *code,
                         const struct function *function)
{
    if (*function->file || !function->module)
        return;
    const char *binary = code->modules.items[function->module].name;
    for (size_t i = 1; i < code->functions.count; i++) {
        const struct function *other = &code->functions.items[i];
        if (other->name == function->name && !*other->file && other->module &&
            code->modules.items[other->module].name != binary) {
            text_format(text, "  %s", binary);
            return;
        }
    }
}
