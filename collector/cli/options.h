/* What the user asked for, and the flags that say it. */
#ifndef PROF_CLI_OPTIONS_H
#define PROF_CLI_OPTIONS_H

#include "formats/format.h"
#include "wire/settings.h"

/* Borrows the program's arguments. */
struct options {
    ARRAY(char *) operands; /* Files, or a command; followed by an uncounted NULL. */
    struct query query;
    struct settings settings;
    const struct format *format;
    const char *output;
    size_t limit;
    bool show_secrets;
    bool wants_help;
};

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

/* Each adds a family of flags. */
void flags_add_settings(struct flags *flags);
void flags_add_query(struct flags *flags);
void flags_add_output(struct flags *flags);
void flags_add_format(struct flags *flags);
void flags_add_common(struct flags *flags);

/* With `stops_at_operand`, the first operand and all that follows it are a command to run. */
bool options_parse(struct options *options, const struct flags *flags, char **arguments,
                   bool stops_at_operand, struct error *error);

#endif
