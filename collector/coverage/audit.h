/* The steps of coverage_new(), each of which checks the profile against one kind of total.
 * Private to this folder. */
#ifndef PROF_COVERAGE_AUDIT_H
#define PROF_COVERAGE_AUDIT_H

#include "coverage/coverage.h"

enum { NO_PART = -1 };

struct audit {
    const struct profile *profile;
    const struct coverage_scope *scope;
    struct coverage *coverage;
    double *cpu_rates; /* By process: the cores that it used while it was seen. */
    /* The parts that explain why streams stop early, or NO_PART. */
    int file_end;
    int shim_stop;
};

/* Takes the warning, and gives the part, which is borrowed until the next is added. */
struct unseen *audit_add(struct audit *audit, struct warning warning, uint32_t lacks);

/* How much of a stretch of time is in the selected range. */
int64_t audit_overlap_us(const struct audit *audit, int64_t start_us, int64_t end_us);

/* Whether the selection is every process, from start to end. */
bool audit_is_of_all(const struct audit *audit);

/* Whether the process is selected, and not passed over. */
bool audit_judges(const struct audit *audit, size_t process);

typedef bool process_test(const struct audit *audit, size_t process, const void *context);

/* How many processes pass the test. `first` is set only if some do. */
size_t audit_count_processes(const struct audit *audit, process_test *test, const void *context,
                             const struct process **first);

/* Adds `"cc"`, or `"cc" and 3 other processes`. */
void audit_name_processes(struct text *text, const struct process *first, size_t count);

void audit_damage(struct audit *audit);       /* In damage.c. */
void audit_notes(struct audit *audit);        /* In notes.c. */
void audit_blindness(struct audit *audit);    /* In blindness.c. */
void audit_runtimes(struct audit *audit);     /* In runtimes.c. */
void audit_scans(struct audit *audit);        /* In memory.c. */
void audit_tools(struct audit *audit);        /* In memory.c. */
void audit_reachability(struct audit *audit); /* In reachability.c. */
void audit_resident(struct audit *audit);     /* In memory.c. */
void audit_holes(struct audit *audit);        /* In streams.c. */
void audit_survivors(struct audit *audit);    /* In survivors.c. */
void audit_programs(struct audit *audit);     /* In programs.c. */
void audit_clocks(struct audit *audit);       /* In clocks.c. It comes last. */

/* Adds a reason for which the file lacks the rest of the run. In damage.c. */
void audit_add_file_end(struct audit *audit, struct warning warning);

/* The first of the shim's notes that can leave a type empty, or all zeros. In notes.c. */
struct warning notes_explain_empty(const struct profile *profile, enum type_id type);

#endif
