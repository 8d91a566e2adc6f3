#include "scan/hidden_roots.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/lines.h"
#include "base/listing.h"
#include "base/sys.h"
#include "base/task_path.h"
#include "base/text.h"
#include "sample/thread.h"
#include "scan/scratch.h"

enum { LINK_BYTES = 32, QUEUE_BYTES = 1 << 20 };

struct search {
    root_visitor *visit;
    void *context;
    int tid; /* Of any thread that lives. */
    struct scratch queue;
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

/* The line is "signal: NUMBER/WORD". */
static bool visit_timer(const char *line, void *context)
{
    const struct search *search = context;
    const char *slash = text_starts_with(line, "signal:") ? strchr(line, '/') : NULL;
    if (slash++)
        search->visit(text_read_hex(&slash), search->context);
    return true;
}

/* A message can have a pointer at any offset. */
static void visit_queue(const struct search *search, long size_bytes)
{
    for (long offset = 0; offset + WORD_BYTES <= size_bytes; offset++) {
        uint64_t word;
        memcpy(&word, (const char *)search->queue.items + offset, sizeof word);
        search->visit(word, search->context);
    }
}

/* tee() takes nothing out. Only a reading end is opened again, so no writer can tell. */
static void walk_pipe(int folder_fd, const char *name, const struct search *search)
{
    struct stat link = {0};
    int copy[2] = {-1, -1};
    sys(SYS_newfstatat, folder_fd, name, &link, AT_SYMLINK_NOFOLLOW);
    if (!(link.st_mode & S_IRUSR))
        return;
    int fd = (int)sys(SYS_openat, folder_fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    sys(SYS_pipe2, copy, O_NONBLOCK | O_CLOEXEC);
    sys(SYS_fcntl, copy[1], F_SETPIPE_SZ, sys(SYS_fcntl, fd, F_GETPIPE_SZ));
    sys(SYS_tee, fd, copy[1], QUEUE_BYTES, SPLICE_F_NONBLOCK);
    for (long length; (length = sys(SYS_read, copy[0], search->queue.items, QUEUE_BYTES)) > 0;)
        visit_queue(search, length);
    sys_close(&fd);
    sys_close(&copy[0]);
    sys_close(&copy[1]);
}

/* Only a socket whose other end this process made. A filter may kill on pidfd_getfd. */
static void walk_socket(int number, const struct search *search)
{
    struct ucred peer = {0};
    socklen_t peer_bytes = sizeof peer;
    if (target.has_seccomp_filter)
        return;
    int process_fd = (int)sys(SYS_pidfd_open, target.pid);
    int fd = (int)sys(SYS_pidfd_getfd, process_fd, number);
    if (sys(SYS_getsockopt, fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_bytes) == 0 &&
        peer.pid == target.pid)
        visit_queue(search, sys(SYS_recvfrom, fd, search->queue.items, QUEUE_BYTES,
                                MSG_PEEK | MSG_DONTWAIT));
    sys_close(&fd);
    sys_close(&process_fd);
}

static void walk_descriptor(int folder_fd, const char *name, void *context)
{
    struct search *search = context;
    char link[LINK_BYTES] = {0};
    int number = (int)text_read_decimal(&(const char *){name});
    sys(SYS_readlinkat, folder_fd, name, link, sizeof link - 1);
    if (strcmp(link, "anon_inode:[eventpoll]") == 0) {
        struct task_path path = task_path_of_descriptor(search->tid, "fdinfo", number);
        lines_walk(path.text, visit_watch, search);
    } else if (search->queue.items && text_starts_with(link, "pipe:")) {
        walk_pipe(folder_fd, name, search);
    } else if (search->queue.items && text_starts_with(link, "socket:")) {
        walk_socket(number, search);
    }
}

void hidden_roots_walk(int exiting_tid, bool with_queues, root_visitor *visit, void *context)
{
    struct search search = {.visit = visit, .context = context, .tid = exiting_tid};
    for (const struct thread *thread = threads_first(); thread; thread = thread->next) {
        int state = atomic_load(&thread->state);
        if (state == THREAD_STARTING || state == THREAD_RUNNING)
            visit((uintptr_t)thread->argument, context);
        if (state == THREAD_RUNNING)
            visit(thread->targets_signal_stack, context);
        if (state != THREAD_RUNNING || thread->tid == exiting_tid)
            continue;
        search.tid = exiting_tid ? exiting_tid : thread->tid;
        struct task_path path = task_path_of(thread->tid, "syscall");
        lines_walk(path.text, visit_call, &search);
    }
    lines_walk("/proc/self/timers", visit_timer, &search);
    if (with_queues)
        scratch_reserve(&search.queue, QUEUE_BYTES);
    struct task_path folder = task_path_of(search.tid, "fd");
    listing_walk(folder.text, walk_descriptor, &search);
    scratch_free(&search.queue);
}
