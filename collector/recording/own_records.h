/* The records that the collector adds to a recording: the command and its processes as seen from
 * outside. docs/recording-format.md gives their fields. Writers finish their chunks. */
#ifndef PROF_RECORDING_OWN_RECORDS_H
#define PROF_RECORDING_OWN_RECORDS_H

#include "profile/profile.h"
#include "recording/cursor.h"
#include "recording/encoder.h"

enum own_record_kind {
    OWN_LAUNCH = WIRE_FIRST_COLLECTOR_KIND,
    OWN_LAUNCH_END = 65,
    OWN_NOTE = 66,
    OWN_SYMBOL_MODULE = 67,
    OWN_SYMBOL = 68,
    OWN_ENDING = 69,
    OWN_OBSTACLE = 70,
    OWN_TITLE = 71,
    OWN_SENDER = 80
};

/* What an attached collector saw become of a process. The values are stored in recordings. */
enum own_ending {
    OWN_ENDING_DETACHED = 0,
    OWN_ENDING_EXITED = 1, /* `status` is the exit status. */
    OWN_ENDING_KILLED = 2, /* `status` is the signal. */
    OWN_ENDING_OUT_OF_MEMORY = 3,
    OWN_ENDING_UNKNOWN = 4
};

/* The outer pids are the collector's view, and 0 unless it is from outside the namespace. */
struct own_pids {
    uint32_t pid;
    uint32_t pid_namespace;
    uint32_t outer_pid;
    uint32_t outer_parent_pid;
};

struct own_ending_record {
    int64_t time_us;
    struct own_pids pids;
    enum process_ending ending;
    int status;
};

/* The launch's own `command` is not used: the file keeps the arguments as they were given. */
void own_write_launch(struct encoder *out, const struct launch *launch, int64_t unix_us,
                      char *const *arguments);
void own_write_launch_end(struct encoder *out, const struct launch *launch);

/* Write it after the process's last chunk. */
void own_write_ending(struct encoder *out, int64_t time_us, struct own_pids pids,
                      enum own_ending how, int status);

/* Write it before the first chunk that the user sent under that stream id. */
void own_write_sender(struct encoder *out, uint64_t stream_id, uint32_t uid);

void own_write_title(struct encoder *out, const char *title);
void own_write_note(struct encoder *out, enum wire_note note, const char *detail);

/* Writes what was learnt from the files of programs that were not profiled. */
void own_write_obstacles(struct encoder *out, const struct profile *profile);

void own_read_launch(struct profile *profile, struct cursor *in, struct launch *launch);
void own_read_launch_end(struct profile *profile, struct cursor *in, struct launch *launch);
struct own_ending_record own_read_ending(struct cursor *in);
/* Puts the user in `senders`, by stream id. */
void own_read_sender(struct profile *profile, struct cursor *in, struct map *senders);
void own_read_title(struct profile *profile, struct cursor *in);
/* Gives 1 << its code, or 0 if that is not known. */
uint32_t own_read_note(struct profile *profile, struct cursor *in);

#endif
