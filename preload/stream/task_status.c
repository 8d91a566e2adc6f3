#include "stream/task_status.h"

#include "base/task_path.h"
#include "base/text.h"
#include "sample/thread.h"

enum { STATUS_BYTES = 8192 };

static char own_status[STATUS_BYTES];
static char other_status[STATUS_BYTES];

static bool read_status(const char *path, char *status)
{
    return sys_read_text(path, status, STATUS_BYTES) > 0;
}

/* The rest of the field's line, which is empty if there is no such field. */
static const char *find_field(const char *status, const char *field)
{
    for (const char *line = strchr(status, '\n'); line; line = strchr(line + 1, '\n')) {
        if (text_starts_with(line + 1, field) && line[1 + strlen(field)] == ':')
            return line + 2 + strlen(field);
    }
    return "";
}

static bool field_matches(const char *field)
{
    const char *own = find_field(own_status, field);
    const char *other = find_field(other_status, field);
    for (; *own && *own != '\n' && *own == *other; own++)
        other++;
    return *own == *other;
}

bool task_status_privileges_match(void)
{
    static const char *const fields[] = {"Uid",    "Gid",     "Groups",
                                         "CapPrm", "Seccomp", "Seccomp_filters"};
    const struct thread *oldest = NULL;
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        if (atomic_load(&thread->state) == THREAD_RUNNING && (!oldest || thread->id < oldest->id))
            oldest = thread;
    }
    if (!oldest)
        return true;
    struct task_path path = task_path_of(oldest->tid, "status");
    if (!read_status(path.text, other_status) ||
        !read_status("/proc/thread-self/status", own_status))
        return true;
    for (size_t i = 0; i < LENGTH_OF(fields); i++) {
        if (!field_matches(fields[i]))
            return false;
    }
    return true;
}

uint64_t task_status_number(const char *field)
{
    read_status("/proc/thread-self/status", own_status);
    const char *cursor = find_field(own_status, field);
    return text_read_decimal(&cursor);
}
