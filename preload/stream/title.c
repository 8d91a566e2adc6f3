#include "stream/title.h"

#include <string.h>

#include "base/clock.h"
#include "base/peek.h"
#include "base/target.h"
#include "base/text.h"

/* A title settles soon after a fork, but some then change with every request. */
enum { TITLE_BYTES = 512, PROMPT_TITLES = 4, TITLE_PERIOD_US = US_PER_SECOND };

static char last[TITLE_BYTES];
static uint64_t taken_count;
static uint64_t taken_us;

void title_forget(void)
{
    *last = '\0';
    taken_count = 0;
}

static void read_title(char *title)
{
    peek_text(title, target.first_argument, TITLE_BYTES);
    size_t length = strlen(title);
    /* A word that is cut short may have lost what marks it as a secret. */
    if (length == TITLE_BYTES - 1) {
        while (length && title[length - 1] != ' ')
            length--;
    }
    while (length && title[length - 1] == ' ')
        length--;
    title[length] = '\0';
}

const char *title_take_new(uint64_t time_us)
{
    if (!target.first_argument ||
        (taken_count >= PROMPT_TITLES && time_us < taken_us + TITLE_PERIOD_US))
        return NULL;
    char title[TITLE_BYTES];
    read_title(title);
    /* dirname() and strtok() shorten the first argument, and mean no title by it. */
    if (text_starts_with(target.arguments, title) || strcmp(title, last) == 0)
        return NULL;
    /* The program may be halfway through writing it. */
    char again[TITLE_BYTES];
    read_title(again);
    if (strcmp(title, again) != 0)
        return NULL;
    memcpy(last, title, sizeof last);
    taken_count++;
    taken_us = time_us;
    return last;
}
