#include "profile/command_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "profile/secrets.h"

void command_line_quote(struct text *line, const char *word)
{
    bool is_plain = *word != '\0';
    for (const unsigned char *next = (const unsigned char *)word; *next; next++)
        is_plain &= isalnum(*next) || !isascii(*next) || strchr("_-+=.,:/@%*", *next);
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

void command_line_format(struct text *line, const char *arguments, size_t length, bool show_secrets)
{
    struct secrets secrets = {0};
    struct text masked = {0};
    for (size_t offset = 0; offset < length;) {
        char *argument = memory_checked(strndup(arguments + offset, length - offset));
        text_truncate(&masked, 0);
        secrets_mask(&secrets, &masked, argument);
        if (offset)
            text_add(line, " ");
        command_line_quote(line, show_secrets ? argument : text_string(&masked));
        offset += strlen(argument) + 1;
        free(argument);
    }
    text_free(&masked);
}
