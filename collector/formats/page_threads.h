/* The viewer's tables of processes, threads, contexts and waits: who had each cost, and why.
 * Processes and threads keep the profile's indices; those that the query leaves out are blank,
 * but for a real thread that has a role which is kept. */
#ifndef PROF_FORMATS_PAGE_THREADS_H
#define PROF_FORMATS_PAGE_THREADS_H

#include "formats/format.h"
#include "formats/page_code.h"

struct page_threads;

/* Borrows all three, and must itself outlive the writing of the pack. */
struct page_threads *page_threads_new(struct page_pack *pack, struct page_code *code,
                                      const struct report *report);
void page_threads_free(struct page_threads *tables);

/* The tables of processes, threads and contexts, for a page that has none. */
void page_threads_add_none(struct page_pack *pack);

bool page_threads_has(const struct page_threads *tables, uint32_t thread);
bool page_threads_has_process(const struct page_threads *tables, uint32_t process);

/* The row of a thread's stack, under the thread's group if the query asks for groups. */
uint32_t page_threads_stack(struct page_threads *tables, uint32_t thread, uint32_t stack);

uint32_t page_threads_wait(struct page_threads *tables, uint32_t wait);

#endif
