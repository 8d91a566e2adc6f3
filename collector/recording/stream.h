/* What the decoder remembers of one stream, and the readers of the shim's records.
 * Private to this folder. A reader changes nothing when its cursor has failed. */
#ifndef PROF_RECORDING_STREAM_H
#define PROF_RECORDING_STREAM_H

#include "base/id_map.h"
#include "recording/cpu_peers.h"
#include "recording/cpu_window.h"
#include "recording/cursor.h"
#include "recording/wall_account.h"

/* The process's CPU clock, set against the CPU records. */
struct cpu_account {
    int64_t clock_us;
    int64_t helper_clock_us;
    int64_t unclaimed_us; /* What the clock gained while sampling, less the records. */
    int64_t since_us;
    bool has_clock;
    ARRAY(struct cpu_window *) windows; /* One or NULL for each of the stream's accounts. */
};

/* What shows whether a stream is whole. */
struct continuity {
    int64_t start_us;
    int64_t joined_us;     /* Of the first checkpoint that was read. */
    int64_t replaced_us;   /* By the stream of the process's next program, if is_replaced. */
    int64_t hole_start_us; /* These two are of the last status before chunks were missed. */
    int64_t hole_clock_us;
    enum process_ending ending; /* By its end record, if has_end. */
    bool has_end;
    bool is_replaced;
    bool is_in_hole;
};

struct stream {
    struct profile *profile;
    struct stand_ins *stand_ins; /* Shared by the recording's streams, as is `peers`. */
    struct cpu_peers *peers;
    uint32_t process; /* 0 until its process record is read. */
    uint32_t unknown_thread;
    uint32_t main_thread;
    uint32_t heap;
    uint32_t generated; /* The module of its generated code, or 0 until that is needed. */
    uint32_t next_sequence;
    uint32_t cpu_hz;
    uint32_t wall_hz;
    bool has_settings;
    bool is_forked;
    bool is_ended;
    int64_t status_us;
    uint32_t statuses_since_checkpoint; /* The checkpoint's own included. */
    bool is_heap_changed;               /* Since the checkpoint. */
    struct scan open_scan;              /* Lost and held records that await their scan record. */
    uint64_t drops[WIRE_DROP_CAUSES];
    struct cpu_account cpu;
    struct continuity continuity;
    struct id_map modules;          /* From the stream's ids to the profile's indices. */
    struct id_map stacks;           /* Likewise. */
    struct id_map script_functions; /* Likewise. */
    struct id_map contexts;         /* Likewise, from the ids of stacks that have labels. */
    uint32_t tags;                  /* The context that its labels are inside. */
    const char *trace_id;           /* For the next sample; or NULL. */
    const char *span_id;
    struct map accounts_by_id; /* From the stream's thread ids to `accounts`. */
    struct map threads_by_tid;
    ARRAY(struct wall_account) accounts;
    ARRAY(uint32_t) used_accounts; /* Since all were last closed, which may happen often. */
};

/* Gives out all the time that the stream's accounts still hold. More records may follow. */
void stream_settle(struct stream *stream);

/* Frees the tables, keeping what a later stream of the same process needs. */
void stream_forget(struct stream *stream);

/* Widens the process's and the profile's times. */
void stream_cover(struct stream *stream, int64_t time_us);

/* The same for a thread's too. */
void stream_cover_thread(struct stream *stream, uint32_t index, int64_t time_us);

/* The account's thread, or the one that stands for unknown threads if it is NULL. */
uint32_t stream_thread_of(const struct stream *stream, const struct wall_account *account);

uint32_t stream_generated_module(struct stream *stream);

/* The profile's stack for one of the stream's ids. */
uint32_t stream_stack(struct stream *stream, uint32_t id);

/* NULL for a thread that was never defined. */
struct wall_account *stream_account(struct stream *stream, uint32_t id);

/* The same, for an account that is about to be added to. */
struct wall_account *stream_use_account(struct stream *stream, uint32_t id);

/* Reads the id that a frame or a label is to have. */
uint32_t stream_read_frame_id(struct cursor *in);

/* In stream_definitions.c. */
void stream_read_module(struct stream *stream, struct cursor *in);
void stream_read_frame(struct stream *stream, struct cursor *in);
void stream_read_script_function(struct stream *stream, struct cursor *in);
void stream_read_script_frame(struct stream *stream, struct cursor *in);
void stream_read_thread(struct stream *stream, struct cursor *in);
void stream_read_thread_end(struct stream *stream, struct cursor *in);

/* In stream_labels.c. */
void stream_read_label(struct stream *stream, struct cursor *in);
void stream_read_trace(struct stream *stream, struct cursor *in);
void stream_read_tags(struct stream *stream, struct cursor *in);

/* The labels of one of the stream's stacks; 0 if it has none. */
uint32_t stream_context(const struct stream *stream, uint32_t id);

/* The role of a real thread, under the labels of one of the stream's stacks. */
uint32_t stream_role(struct stream *stream, uint32_t thread, uint32_t stack_id);

/* The same for a sample of time, which uses up any trace that came before it. */
uint32_t stream_traced_role(struct stream *stream, uint32_t thread, uint32_t stack_id);

/* In stream_cpu.c. */
void stream_read_cpu(struct stream *stream, struct cursor *in);
void stream_read_cpu_run(struct stream *stream, struct cursor *in);
void stream_read_cpu_samples(struct stream *stream, struct cursor *in);
void stream_read_cpu_rest(struct stream *stream, struct cursor *in);
void stream_close_cpu_windows(struct stream *stream);
void stream_add_running(struct stream *stream, struct sample sample);

/* From now on the account gives out its thread's running time. */
void stream_time_labels(struct stream *stream, struct wall_account *account);

/* In stream_wall.c. */
void stream_read_wall(struct stream *stream, struct cursor *in);
void stream_read_label_time(struct stream *stream, struct cursor *in);

/* In stream_heap.c. */
void stream_read_heap(struct stream *stream, struct cursor *in);
void stream_read_peak(struct stream *stream, struct cursor *in);

/* The parts that heap and lost records share: stack, thread and birth; then the four amounts. */
void stream_read_origin(struct stream *stream, struct cursor *in, struct heap_change *sum);
void stream_read_amounts(struct stream *stream, struct cursor *in, struct heap_change *sum);

/* As stream_stack(), but a block with no stack is given a cut one. */
uint32_t stream_heap_stack(struct stream *stream, uint32_t id);

/* In stream_scans.c. */
void stream_read_memory(struct stream *stream, struct cursor *in);
void stream_read_lost(struct stream *stream, struct cursor *in);
void stream_read_held(struct stream *stream, struct cursor *in);
void stream_read_scan(struct stream *stream, struct cursor *in);

/* In stream_holes.c. Call the first where chunks were missed, and the second after each record. */
void stream_open_hole(struct stream *stream);
void stream_follow_continuity(struct stream *stream, uint64_t kind);

/* In stream.c. */
void stream_read_settings(struct stream *stream, struct cursor *in);
void stream_read_status(struct stream *stream, struct cursor *in);
void stream_read_drops(struct stream *stream, struct cursor *in);
void stream_read_end(struct stream *stream, struct cursor *in);

#endif
