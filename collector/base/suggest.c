#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

#include "base/strings.h"
#include "base/text.h"

enum { MAX_WORD_BYTES = 32, MAX_EDITS = 2, SHORT_WORD_BYTES = 4 };

static size_t least(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* Insertions, deletions, replacements and swaps of neighbours. Case is ignored. */
static size_t count_edits(const char *word, const char *name)
{
    size_t word_length = strnlen(word, MAX_WORD_BYTES);
    size_t name_length = strnlen(name, MAX_WORD_BYTES);
    size_t edits[MAX_WORD_BYTES + 1][MAX_WORD_BYTES + 1] = {{0}};
    for (size_t i = 0; i <= word_length; i++) {
        for (size_t j = 0; j <= name_length; j++) {
            if (!i || !j) {
                edits[i][j] = i + j;
                continue;
            }
            bool differs =
                tolower((unsigned char)word[i - 1]) != tolower((unsigned char)name[j - 1]);
            edits[i][j] =
                least(least(edits[i - 1][j], edits[i][j - 1]) + 1, edits[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && word[i - 1] == name[j - 2] && word[i - 2] == name[j - 1])
                edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[word_length][name_length];
}

const char *suggest_nearest(const char *word, const char *const *names, size_t count)
{
    const char *nearest = NULL;
    size_t fewest = (strlen(word) <= SHORT_WORD_BYTES ? 1 : MAX_EDITS) + 1;
    for (size_t i = 0; i < count; i++) {
        bool is_prefix = strlen(word) > 2 &&
                         (string_starts_with(names[i], word) || string_starts_with(word, names[i]));
        size_t edits = least(count_edits(word, names[i]), is_prefix ? fewest - !nearest : fewest);
        if (edits < fewest) {
            fewest = edits;
            nearest = names[i];
        }
    }
    return nearest;
}

bool suggest_choose(const char *what, const char *word, const char *const *names, size_t count,
                    size_t *chosen, struct error *error)
{
    for (*chosen = 0; *chosen < count; ++*chosen) {
        if (strcmp(word, names[*chosen]) == 0)
            return true;
    }
    struct text advice = {0};
    const char *nearest = suggest_nearest(word, names, count);
    if (nearest)
        text_format(&advice, "Did you mean %s? ", nearest);
    text_add(&advice, "Choose from ");
    for (size_t i = 0; i < count; i++)
        text_format(&advice, "%s%s", names[i], i + 1 < count ? ", " : ".");
    error_set(error, "there is no %s '%s'", what, word);
    error_advise(error, "%s", text_string(&advice));
    text_free(&advice);
    return false;
}
