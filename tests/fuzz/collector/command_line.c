/* Arguments, masked and quoted. No argument may reveal a password that comes before it. */
#include "profile/command_line.h"

#include "../fuzz.h"
#include "../support/reports.h"

#define SECRET "\xe2\x98\x83"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static const char opening[] = "app\0--password=" SECRET;
    struct text arguments = {0};
    struct text line = {0};
    command_line_format(&line, (const char *)bytes, size_bytes, true);
    command_line_format(&line, (const char *)bytes, size_bytes, false);

    text_truncate(&line, 0);
    text_add_bytes(&arguments, opening, sizeof opening);
    text_add_bytes(&arguments, bytes, size_bytes);
    command_line_format(&line, arguments.bytes, arguments.length, false);
    REQUIRE(memchr(bytes, SECRET[0], size_bytes) || !strstr(text_string(&line), SECRET));

    text_truncate(&line, 0);
    text_add_clean(&line, (const char *)bytes, size_bytes);
    require_clean(text_string(&line), line.length);
    text_free(&line);
    text_free(&arguments);
    return 0;
}
