#include "formats/quoted.h"

#include <string.h>

void quoted_write(FILE *out, const char *string)
{
    fputc('"', out);
    while (*string) {
        size_t length = strcspn(string, "\"\\");
        fwrite(string, 1, length, out);
        string += length;
        if (*string)
            fprintf(out, "\\%c", *string++);
    }
    fputc('"', out);
}

void quoted_write_declaration(FILE *out, const struct function *function)
{
    if (*function->file) {
        fputs(",\"file\":", out);
        quoted_write(out, function->file);
    }
    if (function->line)
        fprintf(out, ",\"line\":%u", function->line);
}
