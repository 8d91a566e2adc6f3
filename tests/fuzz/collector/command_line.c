/* Arguments, masked and quoted. No argument may reveal a password beside it. */
#include "profile/command_line.h"

#include "../fuzz.h"
#include "../support/reports.h"
#include "wire/secrets.h"

#define SECRET "\xe2\x98\x83"

static void require_hidden_after(const uint8_t *bytes, size_t size_bytes)
{
    static const char closing[] = "\0--password\0" SECRET "\0API_KEY=a &" SECRET;
    struct text arguments = {0};
    text_add_bytes(&arguments, bytes, size_bytes);
    text_add_bytes(&arguments, closing, sizeof closing);
    command_line_mask(&arguments);
    REQUIRE(memchr(bytes, SECRET[0], size_bytes) ||
            !memchr(arguments.bytes, SECRET[0], arguments.length));
    text_free(&arguments);
}

/* The bound on growth holds, and less room gives the start of the same result. */
static void require_bounded(const char *bytes, size_t size_bytes)
{
    size_t room_bytes = size_bytes * SECRETS_MAX_GROWTH + 1;
    char *whole = malloc(room_bytes);
    size_t length = secrets_mask(bytes, size_bytes, whole, room_bytes);
    REQUIRE(length < room_bytes);
    char *part = malloc(length / 2 + 1);
    REQUIRE(secrets_mask(bytes, size_bytes, part, length / 2) == length / 2);
    REQUIRE(memcmp(part, whole, length / 2) == 0);
    free(part);
    free(whole);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    static const char opening[] = "app\0--password=" SECRET;
    struct text arguments = {0};
    struct text line = {0};
    command_line_format(&line, (const char *)bytes, size_bytes, true);
    command_line_format(&line, (const char *)bytes, size_bytes, false);

    free(command_line_mask_again(text_string(&line)));
    require_bounded((const char *)bytes, size_bytes);
    require_hidden_after(bytes, size_bytes);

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
