/* The viewer's tables of modules, functions, frames and stacks. Rows are added on first use, so a
 * page names only the code that it shows. Row 0 of each table is a blank. */
#ifndef PROF_FORMATS_PAGE_CODE_H
#define PROF_FORMATS_PAGE_CODE_H

#include "analysis/fold.h"
#include "formats/page_pack.h"
#include "profile/code.h"

/* What decides a frame's colour. */
enum page_kind { PAGE_APPLICATION, PAGE_SYSTEM, PAGE_WAIT, PAGE_OTHER, PAGE_KINDS };

extern const char *const page_kind_names[PAGE_KINDS];

enum page_kind page_kind_of(const struct function *function);

/* A hash that gives a function its shade, and its name in a URL. It holds from run to run. */
uint32_t page_key_of(const struct code *code, const struct function *function);

struct page_code;

/* Borrows both. */
struct page_code *page_code_new(struct page_pack *pack, const struct code *code);
void page_code_free(struct page_code *tables);

/* Each gives a row of the viewer's table. A function must outlive the pack. */
uint32_t page_code_function(struct page_code *tables, const struct function *function);

/* The stack `parent`, a row, calling a function at no particular line. */
uint32_t page_code_call(struct page_code *tables, uint32_t parent, const struct function *function,
                        bool is_inlined);

/* The row of each of a fold's nodes. The caller frees them. */
uint32_t *page_code_fold(struct page_code *tables, const struct fold *fold);

/* One of the profile's stacks, with a frame for each inlined call, on top of the row `root`. */
uint32_t page_code_stack(struct page_code *tables, uint32_t root, uint32_t stack);

/* The frames so far that have a file and a line. Borrowed until a stack is next added. */
const struct frame *page_code_lines(const struct page_code *tables, size_t *count);

#endif
