/* Encodes streams as a shim would, and reads them back through the collector. */
#ifndef PROF_TESTS_FAKE_SHIM_H
#define PROF_TESTS_FAKE_SHIM_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "formats/format.h"
#include "recording/decoder.h"
#include "recording/encoder.h"

#define MS INT64_C(1000)
#define START_US (5000 * MS) /* The helpers take times as offsets from this. */

enum { PID = 100, MAIN_THREAD = 1, PROGRAM_MODULE = 1, LIBC_MODULE = 2 };

struct fake_shim {
    struct encoder out;
    struct encoder symbols;
    uint32_t next_frame;
};

/* A checkpoint of a process with a main thread, every sampler on, and no CPU time used. */
struct fake_shim shim_start(uint64_t stream_id, uint32_t pid, int64_t at_us);

/* The same, of a process that started earlier. */
struct fake_shim shim_join(uint64_t stream_id, uint32_t pid, int64_t start_us, int64_t at_us);

void shim_process(struct fake_shim *shim, uint32_t pid, int64_t start_us, int64_t at_us,
                  enum wire_origin origin);

/* Adds a record whose fields are all numbers. Wrap the times in AT(). */
#define AT(offset_us) (2 * (START_US + (offset_us)))
#define shim_record(shim, kind, ...)                                                               \
    shim_numbers(shim, kind, (const uint64_t[]){__VA_ARGS__},                                      \
                 LENGTH_OF(((const uint64_t[]){__VA_ARGS__})))
void shim_numbers(struct fake_shim *shim, uint32_t kind, const uint64_t *fields, size_t count);

void shim_thread(struct fake_shim *shim, uint32_t id, uint32_t tid, const char *name);

/* Defines a frame and its symbol, at line 10 of app.c or in libc, and gives its stack. */
uint32_t shim_frame(struct fake_shim *shim, uint32_t parent, uint32_t module, const char *name);

struct fake_wait {
    uint32_t thread;
    int64_t at_us;
    int64_t elapsed_us;
    int64_t still_us;
    int64_t cpu_us;
    int64_t queued_us;
    enum wire_thread_state state;
    uint32_t stack;
    uint32_t call;
    enum wire_object_kind object_kind;
    const char *object;
    uint32_t holder_tid;
};

/* A thread of 0 is the main one. */
void shim_wall(struct fake_shim *shim, struct fake_wait wait);

/* Blocks that were all recorded. */
void shim_heap(struct fake_shim *shim, enum wire_heap_change change, uint32_t stack, int64_t at_us,
               int64_t birth_us, uint64_t blocks, uint64_t bytes);

/* Adds the shim's chunks and symbols to a file, and frees it. */
void shim_finish(struct fake_shim *shim, struct text *file);

/* Feeds the bytes in pieces, and gives how the reader stopped. Past a limit, CHUNK_HOPELESS. */
enum chunk_result read_bytes(struct profile *profile, const struct text *file, size_t piece_bytes);

/* Both free what they are given. */
struct profile *profile_of_file(struct text *file);
struct profile *profile_of(struct fake_shim *shim);

/* The caller frees the output. */
char *render(const struct profile *profile, const char *format, struct query query);

void assert_folded(const struct profile *profile, struct query query, const char *expected);
int64_t total_of(const struct profile *profile, struct query query);
bool has_warning(const struct profile *profile, enum type_id type, const char *code);

#endif
