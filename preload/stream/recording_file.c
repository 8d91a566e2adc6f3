#include "stream/recording_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "base/clock.h"
#include "base/message.h"
#include "base/sys.h"
#include "base/target.h"
#include "base/text.h"

enum {
    MAX_SUFFIX = 1000,
    NOTE_BYTES = 128,
    /* What is left for the target when the disk fills: a share of it, up to a limit. */
    SPARE_DISK_SHARE = 50,
    SPARE_DISK_MAX_BYTES = 64 << 20
};

static uint64_t coming_limit_bytes = UINT64_MAX;

void recording_file_expect_limit(uint64_t limit_bytes)
{
    coming_limit_bytes = limit_bytes;
}

/* In UTC, as 20240131-235959. */
static void add_timestamp(struct text *text, uint64_t unix_seconds)
{
    enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, FIRST_YEAR = 1970, FEBRUARY = 1 };
    static const int month_days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int day = (int)(unix_seconds / DAY);
    int second = (int)(unix_seconds % DAY);
    int year = FIRST_YEAR;
    int month = 0;
    for (;;) {
        bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        int days = month_days[month] + (leap && month == FEBRUARY);
        if (day < days)
            break;
        day -= days;
        month = (month + 1) % (int)LENGTH_OF(month_days);
        year += month == 0;
    }
    text_add(text, "%d%02d%02d-%02d%02d%02d", year, month + 1, day + 1, second / HOUR,
             second % HOUR / MINUTE, second % MINUTE);
}

static void add_pattern(struct text *text, const char *pattern)
{
    for (; *pattern; pattern++) {
        if (text_starts_with(pattern, "{name}")) {
            text_add(text, "%s", target.name);
        } else if (text_starts_with(pattern, "{pid}")) {
            text_add(text, "%d", target.pid);
        } else if (text_starts_with(pattern, "{timestamp}")) {
            add_timestamp(text, target.start_unix_us / US_PER_SECOND);
        } else {
            text_add_bytes(text, pattern, 1);
            continue;
        }
        pattern = strchr(pattern, '}');
    }
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        sys(SYS_mkdir, path, S_IRWXU | S_IRWXG | S_IRWXO);
        *slash = '/';
    }
}

static long create_new(char *path)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC;
    long fd = sys(SYS_open, path, flags, S_IRUSR | S_IWUSR);
    if (fd == -ENOENT) {
        make_folders(path);
        fd = sys(SYS_open, path, flags, S_IRUSR | S_IWUSR);
    }
    if (fd < 0)
        return fd;
    /* The tree must be able to open it again, whatever the umask. */
    sys(SYS_fchmod, fd, S_IRUSR | S_IWUSR);
    return sys(SYS_close, fd);
}

long recording_file_create(const char *pattern, char path[PATH_BYTES])
{
    static char wanted[PATH_BYTES];
    struct text text = text_over(wanted, sizeof wanted);
    struct stat existing = {0};
    long result = *pattern == '/' ? 0 : sys(SYS_getcwd, path, PATH_BYTES);
    if (result > 0)
        text_add(&text, "%s%s", path, path[1] ? "/" : "");
    add_pattern(&text, pattern);
    memcpy(path, wanted, text.length + 1);
    if (result < 0 || text.overrun)
        return result < 0 ? result : -ENAMETOOLONG;
    if (sys_file_limit_bytes() < NOTE_BYTES)
        return -EFBIG;

    result = create_new(path);
    if (result == -EEXIST && sys(SYS_stat, path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return S_ISDIR(existing.st_mode) ? -EISDIR : -EEXIST;
    const char *extension = strrchr(strrchr(wanted, '/'), '.');
    extension = extension ? extension : wanted + text.length;
    for (int suffix = 2; result == -EEXIST && suffix <= MAX_SUFFIX; suffix++) {
        text = text_over(path, PATH_BYTES);
        text_add_bytes(&text, wanted, (size_t)(extension - wanted));
        text_add(&text, "-%d%s", suffix, extension);
        result = text.overrun ? -ENAMETOOLONG : create_new(path);
    }
    return result;
}

int recording_file_open(const char *path)
{
    struct stat status = {0};
    int fd = (int)sys(SYS_open, path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        message_debug("cannot open %s: %s", path, message_cause(fd));
        return fd;
    }
    /* Root must not write wherever a less trusted parent points it. */
    sys(SYS_fstat, fd, &status);
    if (!S_ISREG(status.st_mode) || (sys(SYS_geteuid) == 0 && status.st_uid != 0)) {
        message_debug("will not write %s: it is not a regular file of this user's", path);
        sys_close(&fd);
    }
    return fd;
}

static uint64_t bytes_to_size_limit(int fd, uint64_t limit_bytes)
{
    struct stat status = {0};
    sys(SYS_fstat, fd, &status);
    uint64_t max_bytes = LESSER(limit_bytes, target.settings.max_size_bytes);
    return max_bytes - LESSER(max_bytes, (uint64_t)status.st_size);
}

static bool disk_has_room(int fd, size_t size_bytes)
{
    struct statfs disk = {0};
    if (sys(SYS_fstatfs, fd, &disk) != 0 || disk.f_blocks == 0)
        return true;
    uint64_t spare_bytes = disk.f_blocks * (uint64_t)disk.f_bsize / SPARE_DISK_SHARE;
    return disk.f_bavail * (uint64_t)disk.f_bsize >=
           size_bytes + LESSER(spare_bytes, SPARE_DISK_MAX_BYTES);
}

/* The note takes the place in the sequence of the chunk that did not fit. */
static void append_note(int fd, enum wire_note note, uint32_t sequence)
{
    uint8_t records[NOTE_BYTES];
    uint8_t buffer[NOTE_BYTES];
    struct chunk chunk = {.bytes = records};
    chunk_begin_record(&chunk, WIRE_NOTE);
    chunk_add_number(&chunk, note);
    chunk_add_text(&chunk, "");
    chunk_end_record(&chunk);
    chunk_begin_record(&chunk, WIRE_END);
    chunk_add_time(&chunk, clock_now_us());
    chunk_add_number(&chunk, WIRE_END_STOPPED);
    chunk_add_number(&chunk, 0);
    chunk_end_record(&chunk);
    struct sealed_chunk sealed = chunk_seal(&chunk, sequence, false, buffer);
    if (sealed.size_bytes <= bytes_to_size_limit(fd, sys_file_limit_bytes()))
        sys(SYS_write, fd, sealed.bytes, sealed.size_bytes);
}

bool recording_file_append(int fd, const struct sealed_chunk *chunk)
{
    uint64_t limit_bytes = LESSER(sys_file_limit_bytes(), coming_limit_bytes);
    bool within_limit = chunk->size_bytes + NOTE_BYTES <= bytes_to_size_limit(fd, limit_bytes);
    if (within_limit && disk_has_room(fd, chunk->size_bytes) &&
        sys(SYS_write, fd, chunk->bytes, chunk->size_bytes) == (long)chunk->size_bytes)
        return true;
    message_debug("stopped writing: %s", within_limit ? "the disk is full" : "the size limit");
    append_note(fd, within_limit ? WIRE_NOTE_DISK_FULL : WIRE_NOTE_SIZE_LIMIT, chunk->sequence);
    return false;
}
