#include "formats/page_markup.h"

#include <string.h>

#include "base/strings.h"
#include "base/text.h"

void page_markup_text(FILE *out, const char *text)
{
    /* U+FFFE and U+FFFF are valid UTF-8, yet XML has no way to write them. */
    static const char fffe[] = "\xef\xbf\xbe";
    static const char ffff[] = "\xef\xbf\xbf";
    while (*text) {
        if (string_starts_with(text, fffe) || string_starts_with(text, ffff)) {
            for (size_t i = 0; i < strlen(fffe); i++)
                fprintf(out, "\\x%02x", (unsigned char)*text++);
        } else if (strchr("&<>\"'", *text)) {
            fprintf(out, "&#%d;", *text++);
        } else {
            putc(*text++, out);
        }
    }
}
