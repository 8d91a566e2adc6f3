/* The commands. Each gives the status that prof exits with. */
#ifndef PROF_CLI_COMMANDS_H
#define PROF_CLI_COMMANDS_H

#include "cli/flag.h"

enum { STATUS_GATE_FAILED = 1, STATUS_ERROR = 2, MAX_FLAG_FAMILIES = 8 };

#define PROF_VERSION "0.1.0"

enum operand_limit { OPERANDS_ANY, OPERANDS_ONE, OPERANDS_TWO, OPERANDS_NONE };

struct command {
    const char *name;
    const char *usage; /* What follows the name. */
    const char *meaning;
    const char *example;
    const char *missing_operand; /* The error when it is given too few; NULL if it needs none. */
    void (*add_flags[MAX_FLAG_FAMILIES])(struct flags *flags);
    int (*run)(const struct options *options);
    enum operand_limit operand_limit;
    bool reads_settings; /* From the PROF_ variables, before the flags. */
    bool runs_command;   /* Flags end at the first operand, and its own failures exit with 125. */
};

extern const struct command command_table[];
extern const size_t command_table_length;

/* NULL if there is none. */
const struct command *command_named(const char *name);

/* The caller frees the list. */
struct flags command_flags(const struct command *command);

int record_run(const struct options *options);
int attach_run(const struct options *options);
int leaks_run(const struct options *options);
int ps_run(const struct options *options);
int top_run(const struct options *options);
int report_run(const struct options *options);
int view_run(const struct options *options);
int diff_run(const struct options *options);
int compare_run(const struct options *options);
int serve_run(const struct options *options);
int doctor_run(const struct options *options);

#endif
