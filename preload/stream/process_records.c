#include "stream/process_records.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/drops.h"
#include "base/notes.h"
#include "base/text.h"
#include "sample/children.h"
#include "sample/gate.h"
#include "sample/heap.h"
#include "stream/title.h"
#include "stream/writer.h"
#include "unwind/module.h"
#include "wire/secrets.h"

enum { LINE_BYTES = 128 };

static int sizes_fd;
static uint64_t earlier_helpers_ns;
static uint64_t written_drops[WIRE_DROP_CAUSES];
static bool written_notes[WIRE_NOTES];

void process_records_reset(void)
{
    earlier_helpers_ns = 0;
}

void process_records_open(void)
{
    sizes_fd = (int)sys(SYS_open, "/proc/thread-self/statm", O_RDONLY | O_CLOEXEC);
}

void process_records_close(void)
{
    earlier_helpers_ns += clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    sys_close(&sizes_fd);
}

static uint64_t usable_cores(void)
{
    uint64_t mask[CPU_SETSIZE / 64] = {0};
    uint64_t cores = 0;
    sys(SYS_sched_getaffinity, target.pid, sizeof mask, mask);
    for (size_t i = 0; i < LENGTH_OF(mask); i++)
        cores += (uint64_t)__builtin_popcountll(mask[i]);
    return cores;
}

/* A collector masks what it writes, which spares the program the work unless it has a file. */
static void add_arguments(struct chunk *out, const char *arguments, size_t size_bytes)
{
    static char masked[WIRE_STRING_MAX_BYTES];
    if (target.file_path && !target.settings.show_secrets)
        chunk_add_bytes(out, masked, secrets_mask(arguments, size_bytes, masked, sizeof masked));
    else
        chunk_add_bytes(out, arguments, size_bytes);
}

void process_records_identity(uint64_t time_us)
{
    struct chunk *out = writer_begin_record(WIRE_PROCESS);
    chunk_add_time(out, time_us);
    chunk_add_time(out, target.start_us);
    chunk_add_number(out, target.start_unix_us);
    chunk_add_number(out, (uint64_t)target.pid);
    chunk_add_number(out, (uint64_t)target.parent_pid);
    chunk_add_number(out, target.parent_stream_id ? WIRE_ORIGIN_FORK : WIRE_ORIGIN_EXEC);
    chunk_add_number(out, target.parent_stream_id);
    chunk_add_number(out, (uint64_t)sys(SYS_geteuid));
    chunk_add_number(out, usable_cores());
    chunk_add_text(out, target.name);
    add_arguments(out, target.arguments, target.arguments_bytes);
    chunk_add_number(out, target.pid_namespace);
    chunk_add_text(out, module_by_id(1) ? module_by_id(1)->path : "");
    chunk_add_number(out, target.runtime);
    writer_end_record();
    if (target.settings.tags) {
        chunk_add_text(writer_begin_record(WIRE_TAGS), target.settings.tags);
        writer_end_record();
    }
    title_forget();
    memset(written_drops, 0, sizeof written_drops);
    memset(written_notes, 0, sizeof written_notes);
}

void process_records_settings(uint64_t time_us, struct demand demand)
{
    struct chunk *out = writer_begin_record(WIRE_SETTINGS);
    chunk_add_time(out, time_us);
    chunk_add_number(out, demand.cpu_hz);
    chunk_add_number(out, demand.wall_hz);
    chunk_add_number(out, heap_mode());
    chunk_add_number(out, heap_mode() == WIRE_HEAP_FIXED ? target.settings.heap_mean_bytes : 0);
    chunk_add_number(out, gate_flags() | (demand.is_paused ? WIRE_GATE_CLOSED : 0));
    chunk_add_number(out, target.perf_map_stream_id == target.stream_id);
    writer_end_record();
}

static void write_new_drops(void)
{
    for (int cause = 0; cause < WIRE_DROP_CAUSES; cause++) {
        if (written_drops[cause] == drops_count(cause))
            continue;
        written_drops[cause] = drops_count(cause);
        struct chunk *out = writer_begin_record(WIRE_DROPS);
        chunk_add_number(out, (uint64_t)cause);
        chunk_add_number(out, written_drops[cause]);
        writer_end_record();
    }
}

static void write_new_notes(void)
{
    for (int note = 0; note < WIRE_NOTES; note++) {
        if (written_notes[note] || !notes_detail(note))
            continue;
        written_notes[note] = true;
        struct chunk *out = writer_begin_record(WIRE_NOTE);
        chunk_add_number(out, (uint64_t)note);
        chunk_add_text(out, notes_detail(note));
        writer_end_record();
    }
}

static void write_new_title(uint64_t time_us)
{
    const char *title = title_take_new(time_us);
    if (!title)
        return;
    add_arguments(writer_begin_record(WIRE_TITLE), title, strlen(title));
    writer_end_record();
}

static uint64_t read_resident_bytes(bool counts_files)
{
    char line[LINE_BYTES] = {0};
    const char *cursor = line;
    sys(SYS_pread64, sizes_fd, line, sizeof line - 1, 0);
    text_skip_words(&cursor, 1);
    const char *next_word = cursor;
    text_skip_words(&next_word, 1);
    uint64_t file_pages = counts_files ? 0 : text_read_decimal(&next_word);
    return (text_read_decimal(&cursor) - file_pages) * PAGE_BYTES;
}

uint64_t process_records_resident_bytes(void)
{
    return read_resident_bytes(true);
}

uint64_t process_records_anonymous_bytes(void)
{
    return read_resident_bytes(false);
}

static void write_child_event(const struct child_event *event)
{
    struct chunk *out = writer_begin_record(event->kind);
    chunk_add_time(out, event->time_us);
    chunk_add_number(out, (uint64_t)event->pid);
    if (event->kind == WIRE_PROGRAM) {
        size_t path_bytes = event->text_bytes ? strlen(event->text) + 1 : 0;
        chunk_add_number(out, event->flags);
        chunk_add_text(out, path_bytes ? event->text : "");
        add_arguments(out, event->text + path_bytes, event->text_bytes - path_bytes);
    } else {
        bool was_killed = WIFSIGNALED(event->wait_status);
        chunk_add_number(out, was_killed);
        chunk_add_number(out, was_killed ? WTERMSIG(event->wait_status)
                                         : WEXITSTATUS(event->wait_status));
        chunk_add_number(out, event->cpu_us);
        if (event->is_tracer)
            chunk_add_number(out, 1);
    }
    writer_end_record();
}

void process_records_children(void)
{
    for (const struct child_event *event; (event = children_peek()); children_pop())
        write_child_event(event);
}

void process_records_status(uint64_t time_us)
{
    uint64_t helper_ns = earlier_helpers_ns + clock_cpu_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t process_ns = clock_cpu_ns(CLOCK_PROCESS_CPUTIME_ID);
    write_new_drops();
    write_new_notes();
    write_new_title(time_us);
    process_records_children();
    struct chunk *out = writer_begin_record(WIRE_STATUS);
    chunk_add_time(out, time_us);
    chunk_add_number(out, (process_ns - LESSER(process_ns, helper_ns)) / NS_PER_US);
    chunk_add_number(out, helper_ns / NS_PER_US);
    chunk_add_number(out, process_records_resident_bytes());
    writer_end_record();
}

void process_records_end(enum wire_end_reason reason, int status)
{
    struct rusage children = {0};
    sys(SYS_getrusage, RUSAGE_CHILDREN, &children);
    struct chunk *out = writer_begin_record(WIRE_END);
    chunk_add_time(out, clock_now_us());
    chunk_add_number(out, reason);
    chunk_add_number(out, (uint8_t)status);
    chunk_add_number(out, clock_usage_us(&children));
    writer_end_record();
}
