#include "scan/hidden_roots.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>

#include "base/lines.h"
#include "base/sys.h"
#include "base/task_path.h"
#include "base/text.h"
#include "sample/thread.h"

enum { LINK_BYTES = 32, LISTING_BYTES = 4096 };

struct search {
    root_visitor *visit;
    void *context;
};

/* The line is "NUMBER ARGUMENT*6 SP PC". A fiber's stack may be known only by sp. */
static bool visit_call(const char *line, void *context)
{
    const struct search *search = context;
    for (text_skip_words(&line, 1); text_starts_with(line, "0x"); text_skip_blanks(&line))
        search->visit(text_read_hex(&line), search->context);
    return false;
}

/* The line is "tfd: FD events: MASK data: WORD ...". */
static bool visit_watch(const char *line, void *context)
{
    enum { WORDS_BEFORE_DATA = 5 };
    const struct search *search = context;
    if (text_starts_with(line, "tfd:")) {
        text_skip_words(&line, WORDS_BEFORE_DATA);
        search->visit(text_read_hex(&line), search->context);
    }
    return true;
}

static void walk_descriptor(int folder_fd, int tid, const char *name, struct search *search)
{
    char link[LINK_BYTES] = {0};
    sys(SYS_readlinkat, folder_fd, name, link, sizeof link - 1);
    if (strcmp(link, "anon_inode:[eventpoll]") != 0)
        return;
    struct task_path path = task_path_of_descriptor(tid, "fdinfo", (int)text_read_decimal(&name));
    lines_walk(path.text, visit_watch, search);
}

static void walk_descriptors(int tid, struct search *search)
{
    _Alignas(struct dirent64) char listing[LISTING_BYTES] = {0};
    struct task_path folder = task_path_of(tid, "fd");
    int fd = (int)sys(SYS_open, folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (long length; (length = sys(SYS_getdents64, fd, listing, sizeof listing)) > 0;) {
        for (const char *next = listing; next < listing + length;) {
            const struct dirent64 *entry = (const struct dirent64 *)next;
            walk_descriptor(fd, tid, entry->d_name, search);
            next += entry->d_reclen;
        }
    }
    sys_close(&fd);
}

void hidden_roots_walk(int skipped_tid, root_visitor *visit, void *context)
{
    struct search search = {visit, context};
    int any_tid = skipped_tid;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        int state = atomic_load(&thread->state);
        if (state == THREAD_STARTING || state == THREAD_RUNNING)
            visit((uintptr_t)thread->argument, context);
        if (state != THREAD_RUNNING || thread->tid == skipped_tid)
            continue;
        any_tid = thread->tid;
        struct task_path path = task_path_of(thread->tid, "syscall");
        lines_walk(path.text, visit_call, &search);
    }
    walk_descriptors(any_tid, &search);
}
