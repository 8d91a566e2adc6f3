#include "profile/command_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/strings.h"
#include "profile/secrets.h"

/* A line that is only shown needs no quotes for a mask, which is not the user's text. */
static void quote(struct text *line, const char *word, bool is_only_shown)
{
    bool is_plain = *word != '\0';
    for (const char *next = word; *next; next++) {
        if (is_only_shown && string_starts_with(next, SECRETS_MASK))
            next += strlen(SECRETS_MASK) - 1;
        else
            is_plain &=
                !isascii(*next) || isalnum((unsigned char)*next) || strchr("_-+=.,:/@%", *next);
    }
    if (is_plain) {
        text_add(line, word);
        return;
    }
    text_add(line, "'");
    for (; *word; word++) {
        if (*word == '\'')
            text_add(line, "'\\''");
        else
            text_add_bytes(line, word, 1);
    }
    text_add(line, "'");
}

void command_line_quote(struct text *line, const char *word)
{
    quote(line, word, false);
}

void command_line_format(struct text *line, const char *arguments, size_t length, bool show_secrets)
{
    struct secrets secrets = {0};
    struct text masked = {0};
    for (size_t offset = 0; offset < length;) {
        char *argument = memory_copy_start(arguments + offset, length - offset);
        text_truncate(&masked, 0);
        secrets_mask(&secrets, &masked, argument);
        if (offset)
            text_add(line, " ");
        quote(line, show_secrets ? argument : text_string(&masked), true);
        offset += strlen(argument) + 1;
        free(argument);
    }
    text_free(&masked);
}
