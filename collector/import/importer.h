/* Builds one foreign file into a profile, and keeps the limits that all readers share.
 * It remembers failure, as a cursor does: the first cause stays, and later costs are ignored. */
#ifndef PROF_IMPORT_IMPORTER_H
#define PROF_IMPORT_IMPORTER_H

#include "base/error.h"
#include "profile/profile.h"
#include "profile/types.h"

#define LABEL_NO_STACK "[no stack]"

/* The type of costs that have no room in the profile. They are left out, with a note. */
#define TYPE_LEFT_OUT TYPE_COUNT

/* Up to here a double holds every whole number. */
#define IMPORT_MAX_AMOUNT (0x1p53 - 1)

enum { IMPORT_MAX_DEPTH = 16384, IMPORT_THREAD_NAME_BYTES = 256 };

/* Raw strings, which are copied. Any may be NULL. */
struct source_frame {
    const char *name;
    const char *file;
    const char *module;
    const char *line_file; /* Where `line` is, if not in `file`. */
    uint32_t declared_line;
    uint32_t line;
    bool is_script; /* Its declared line tells it from others of its name. */
    /* The strings last as long as the importer, so they can be known again by their addresses.
     * A format that refers to names by id could otherwise have a long one scanned without end. */
    bool is_lasting;
};

struct source_cost {
    enum type_id type;
    uint32_t thread; /* 0 when the file has no threads. */
    uint32_t stack;
    double amount;   /* In the type's unit. */
    double samples;  /* 0 when the file does not say. */
    double start_us; /* On the file's own clock; read only if is_timed. */
    double length_us;
    bool is_counted; /* The file does say, though `samples` may be 0. */
    bool is_timed;
    bool is_in_wall; /* CPU time that is also part of wall time. */
};

struct importer {
    struct profile *profile;
    struct error *error;
    const char *name;
    const char *format;
    bool failed;
    /* A reader sets these. The place is for errors: "line" and 12. */
    const char *place_noun;
    size_t place;
    const char *command;       /* Interned; the file's name by default. */
    enum type_id default_type; /* The first that was added, by default. */
    double duration_us;        /* For an untimed file that states it. */
    int64_t start_unix_us;
    /* The rest is importer.c's. */
    uint32_t types;
    bool has_costs;
    bool has_zero;
    int64_t base_us;
    double zero_us;
    double given_total;
    double rounded_total;
    size_t first_process;
    size_t first_thread;
    uint32_t plain_thread;
    struct map processes;
    struct map threads;
    struct map heaps;
    struct map lasting_index;
    ARRAY(struct frame) lasting_frames;
    struct map remainder_index;
    ARRAY(double) remainders;
};

/* Borrows all its arguments. */
struct importer importer_start(struct profile *profile, const char *name, const char *format,
                               struct error *error);
bool importer_finish(struct importer *importer);
void importer_free(struct importer *importer);

/* Sets the error, with the file's name and the place. Both return false. */
bool importer_fail(struct importer *importer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool importer_exceed(struct importer *importer, double limit, const char *what);

/* Adds a warning to every report. Its cause is the file's name, then the predicate. */
void importer_note(struct importer *importer, const char *code, const char *predicate,
                   const char *next_step);

/* The frames come outermost first, and all but the first are inlined. In importer_code.c. */
uint32_t importer_location(struct importer *importer, const struct source_frame *frames,
                           size_t count);
uint32_t importer_stack(struct importer *importer, uint32_t parent, uint32_t location);

/* Threads with the same ids are one, under its latest name. An unknown id is 0; a thread
 * that has only a name is numbered in order of appearance. */
uint32_t importer_thread(struct importer *importer, uint32_t pid, uint32_t tid, const char *name);

/* The type that counts the named event in every file of the profile, or TYPE_LEFT_OUT. */
enum type_id importer_event_type(struct importer *importer, const char *name);

/* Says that the file measures the type, even if it turns out to have no costs. */
void importer_hold(struct importer *importer, enum type_id type);

/* In importer_costs.c. */
bool importer_add(struct importer *importer, struct source_cost cost);

/* Microseconds in one of a unit such as "nanoseconds"; 0 if it is not one of time. */
double importer_unit_us(const char *unit);

#endif
