#include "profile/command_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/strings.h"
#include "wire/secrets.h"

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

void command_line_mask(struct text *arguments)
{
    size_t room_bytes = arguments->length * SECRETS_MAX_GROWTH + 1;
    char *masked = memory_resize(NULL, room_bytes, 1);
    size_t length = secrets_mask(text_string(arguments), arguments->length, masked, room_bytes);
    text_truncate(arguments, 0);
    text_add_bytes(arguments, masked, length);
    free(masked);
}

void command_line_format(struct text *line, const char *arguments, size_t length, bool show_secrets)
{
    struct text shown = {0};
    text_add_bytes(&shown, arguments, length);
    if (!show_secrets)
        command_line_mask(&shown);
    for (size_t at = 0; at < shown.length; at += strlen(shown.bytes + at) + 1) {
        if (at)
            text_add(line, " ");
        quote(line, shown.bytes + at, true);
    }
    text_free(&shown);
}

static void split(struct text *arguments, const char *line)
{
    for (bool is_quoted = false; *line; line++) {
        if (*line == '\'')
            is_quoted = !is_quoted;
        else if (!is_quoted && string_starts_with(line, "\\'"))
            text_add_bytes(arguments, ++line, 1);
        else
            text_add_bytes(arguments, !is_quoted && *line == ' ' ? "" : line, 1);
    }
    text_add_bytes(arguments, "", 1);
}

char *command_line_mask_again(const char *line)
{
    struct text arguments = {0};
    struct text plain = {0};
    struct text masked = {0};
    split(&arguments, line);
    command_line_format(&plain, arguments.bytes, arguments.length, true);
    command_line_format(&masked, arguments.bytes, arguments.length, false);
    bool has_secret = strcmp(text_string(&plain), text_string(&masked)) != 0;
    char *result = has_secret ? text_take(&masked) : NULL;
    text_free(&masked);
    text_free(&plain);
    text_free(&arguments);
    return result;
}
