/* The words that give a secret away. Only secrets.c calls these. */
#ifndef PROF_WIRE_SECRET_WORDS_H
#define PROF_WIRE_SECRET_WORDS_H

#include <stdbool.h>

/* Part of an argument. Borrowed, and not ended by a zero. */
struct word {
    const char *start;
    const char *end;
};

/* "--db-password", "API_KEYS", "Authorization"; but not "--passes" or "--token-file". */
bool secret_words_is_name(struct word word);

/* "--password" or "Bearer", whose secret is the next word; but not "--no-auth". */
bool secret_words_is_announcement(struct word word);

/* "--user" and its like, whose value may be "name:password". */
bool secret_words_is_user(struct word word);

/* Whether it starts as a well-known service's tokens do. */
bool secret_words_is_token(struct word word);

struct secret_flags {
    const char *letters; /* Of the short flags that take a password; empty for most programs. */
    bool are_words;      /* The program's long flags have one dash, so "-key" is not "-k ey". */
};

struct secret_flags secret_words_flags_of(struct word program);

static inline bool secret_words_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool secret_words_is_capital(char character)
{
    return character >= 'A' && character <= 'Z';
}

static inline bool secret_words_is_letter(char character)
{
    return secret_words_is_capital(character) || (character >= 'a' && character <= 'z');
}

#endif
