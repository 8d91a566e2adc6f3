/* What a flag is, and how arguments are read with a list of them. */
#ifndef PROF_CLI_FLAG_H
#define PROF_CLI_FLAG_H

#include "cli/options.h"

struct flag {
    const char *name;       /* Without its dashes. */
    const char *value_name; /* NULL for a switch, whose value is "1". */
    const char *meaning;    /* NULL to leave it out of the help. */
    const char *fallback;
    char letter;
    bool (*apply)(const struct flag *flag, const char *value, struct options *options,
                  struct error *error);
    const void *row; /* What it was made from, in another table. */
};

struct flags {
    ARRAY(struct flag) list;
};

/* A flag's row that says which member of the options it sets, for the next three. */
#define FLAG_FIELD(member) (&(const size_t){offsetof(struct options, member)})

bool flag_apply_text(const struct flag *flag, const char *value, struct options *options,
                     struct error *error);
bool flag_apply_time(const struct flag *flag, const char *value, struct options *options,
                     struct error *error);
bool flag_apply_switch(const struct flag *flag, const char *value, struct options *options,
                       struct error *error);

/* Says what the flag wants in place of the value, and gives false. */
bool flag_refuse(const struct flag *flag, const char *value, const char *wanted,
                 struct error *error);

void flags_add_table(struct flags *flags, const struct flag *table, size_t count);

/* Adds only the named flags of a family. The names end with NULL. */
void flags_add_some(struct flags *flags, void (*add_family)(struct flags *flags),
                    const char *const *names);

/* With `stops_at_operand`, the first operand and all that follows it are a command to run. */
bool options_parse(struct options *options, const struct flags *flags, char **arguments,
                   bool stops_at_operand, struct error *error);

#endif
