/* Where the page of a capture goes: beside the recording, to --html's path, to stdout, or nowhere.
 * So does the file of --json. Both are settled before the capture begins, while a refusal loses
 * nothing. */
#ifndef PROF_CLI_PAGE_TARGET_H
#define PROF_CLI_PAGE_TARGET_H

#include "cli/options.h"
#include "ingest/destination.h"

/* All zeros is nowhere. */
struct page_target {
    char *path; /* NULL unless it is a file. */
    struct made_folders folders;
    bool was_named; /* By the user. */
};

/* Whether the page or the JSON goes to stdout, which the command must then keep off. */
bool page_target_takes_stdout(const struct options *options);

/* Refuses flags about the page that contradict one another. */
bool page_target_check_flags(const struct options *options, bool json_goes_to_stdout,
                             struct error *error);

/* `program` is the profiled one's file, or NULL. Close it whether or not it succeeds. */
bool page_target_open(struct page_target *target, const struct options *options,
                      const struct destination *recording, const struct path_fields *fields,
                      const char *program, struct error *error);

bool page_target_write(const struct page_target *target, struct report report, struct error *error);

/* The same for --json, once the page's target is open. */
bool page_target_open_json(struct page_target *target, const struct page_target *page,
                           const struct options *options, const struct destination *recording,
                           const struct path_fields *fields, const char *program,
                           struct error *error);
bool page_target_write_json(const struct page_target *target, struct report report,
                            struct error *error);

/* Removes the folders made for a page that was never written. */
void page_target_close(struct page_target *target);

#endif
