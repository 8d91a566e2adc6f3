/* prof's C API: profile just the part that matters. For C and C++.
 *
 * There is nothing to link. Without libprof.so, each call is a test and a branch.
 * Any thread may call these, even in a signal handler. They copy their strings, and leave errno
 * alone. */
#ifndef PROF_H
#define PROF_H

#include <dlfcn.h>
#include <stddef.h>

/* What the shim provides. It only ever grows at its end. */
struct prof_api {
    size_t size_bytes;
    void (*start)(void);
    void (*stop)(void);
    void (*flush)(void);
    void (*span_begin)(const char *name);
    void (*span_end)(void);
    void (*tag)(const char *key, const char *value);
    void (*trace)(const char *trace_id, const char *span_id);
    void (*pool_alloc)(void *block, size_t size);
    void (*pool_free)(void *block);
};

#ifndef PROF_API_ONLY

#ifdef __cplusplus

#define PROF_API_OF_(address) static_cast<const struct prof_api *>(address)
#else

#define PROF_API_OF_(address) ((const struct prof_api *)(address))
#endif

static const struct prof_api *prof_api_;

/* A weak symbol would not do: in a program that is not PIE, the linker fixes it at null. This runs
 * before the constructors that have no priority, so that they can use the API. */
__attribute__((constructor(101))) static void prof_find_api_(void)
{
    prof_api_ = PROF_API_OF_(dlsym(NULL, "prof_shim_api"));
    /* The first call takes the error, and the second frees it. */
    if (!prof_api_ && dlerror())
        dlerror();
}

/* Starts or stops sampling in the whole process. With PROF_MODE=manual it begins stopped. */
static __inline__ void prof_start(void)
{
    if (prof_api_)
        prof_api_->start();
}

static __inline__ void prof_stop(void)
{
    if (prof_api_)
        prof_api_->stop();
}

/* Returns once all that was sampled has been written out, or after a second at most. */
static __inline__ void prof_flush(void)
{
    if (prof_api_)
        prof_api_->flush();
}

/* Names what this thread does, until the matching prof_span_end(). Spans nest. */
static __inline__ void prof_span_begin(const char *name)
{
    if (prof_api_)
        prof_api_->span_begin(name);
}

static __inline__ void prof_span_end(void)
{
    if (prof_api_)
        prof_api_->span_end();
}

/* Labels this thread's samples from now on. A null value clears the tag. */
static __inline__ void prof_tag(const char *key, const char *value)
{
    if (prof_api_)
        prof_api_->tag(key, value);
}

/* Ties this thread's CPU and wall samples to a distributed trace. A null trace_id clears it. */
static __inline__ void prof_trace(const char *trace_id, const char *span_id)
{
    if (prof_api_)
        prof_api_->trace(trace_id, span_id);
}

/* An allocator of your own has handed out a block. The empty statement after the call keeps it from
 * becoming a jump, which would take the caller off the stack. */
#define PROF_POOL_ALLOC_(block, size)                                                              \
    __extension__({                                                                                \
        void *prof_block_ = (block);                                                               \
        size_t prof_size_ = (size);                                                                \
        if (prof_api_)                                                                             \
            prof_api_->pool_alloc(prof_block_, prof_size_);                                        \
        __asm__ __volatile__("");                                                                  \
    })

static __inline__ void prof_pool_alloc(void *block, size_t size)
{
    PROF_POOL_ALLOC_(block, size);
}

/* As a macro, it adds no frame of its own. */
#define prof_pool_alloc(block, size) PROF_POOL_ALLOC_(block, size)

/* Call it before the block can be handed out again. */
static __inline__ void prof_pool_free(void *block)
{
    if (prof_api_)
        prof_api_->pool_free(block);
}

#endif
#endif
