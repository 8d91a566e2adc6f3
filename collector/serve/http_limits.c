#include "serve/http_limits.h"

#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/units.h"

struct deadline {
    int socket;
    time_t due_s;
};

struct http_limits {
    pthread_t watchdog;
    int stop_event; /* Readable once the server stops. */
    atomic_uint pause_count;
    pthread_mutex_t lock; /* For the rest. */
    pthread_cond_t turn_ended;
    pthread_cond_t deadline_set;
    ARRAY(struct deadline) deadlines;
    unsigned free_turns; /* A bit for each. */
    bool is_stopping;
};

static struct timespec seconds_from_now(int seconds)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    time.tv_sec += seconds;
    return time;
}

/* libmicrohttpd's own timeout starts again with each byte, so a trickle would outlast it. */
static void *watch(void *argument)
{
    struct http_limits *limits = argument;
    pthread_mutex_lock(&limits->lock);
    while (!limits->is_stopping) {
        struct timespec next = seconds_from_now(1);
        for (size_t i = 0; i < limits->deadlines.count; i++) {
            if (limits->deadlines.items[i].due_s < next.tv_sec - 1)
                shutdown(limits->deadlines.items[i].socket, SHUT_RDWR);
        }
        if (limits->deadlines.count)
            pthread_cond_clockwait(&limits->deadline_set, &limits->lock, CLOCK_MONOTONIC, &next);
        else
            pthread_cond_wait(&limits->deadline_set, &limits->lock);
    }
    pthread_mutex_unlock(&limits->lock);
    return NULL;
}

struct http_limits *http_limits_new(void)
{
    struct http_limits *limits = memory_zeroed(1, sizeof *limits);
    pthread_mutex_init(&limits->lock, NULL);
    pthread_cond_init(&limits->turn_ended, NULL);
    pthread_cond_init(&limits->deadline_set, NULL);
    limits->free_turns = (1U << HTTP_MAX_QUERIES) - 1;
    limits->stop_event = eventfd(0, EFD_CLOEXEC);
    if (limits->stop_event >= 0 && pthread_create(&limits->watchdog, NULL, watch, limits) == 0)
        return limits;
    if (limits->stop_event >= 0)
        close(limits->stop_event);
    free(limits);
    return NULL;
}

void http_limits_stop(struct http_limits *limits)
{
    pthread_mutex_lock(&limits->lock);
    limits->is_stopping = true;
    pthread_cond_broadcast(&limits->turn_ended);
    pthread_cond_signal(&limits->deadline_set);
    pthread_mutex_unlock(&limits->lock);
    eventfd_write(limits->stop_event, 1);
}

void http_limits_free(struct http_limits *limits)
{
    if (!limits)
        return;
    http_limits_stop(limits);
    pthread_join(limits->watchdog, NULL);
    close(limits->stop_event);
    array_free(&limits->deadlines);
    free(limits);
}

void http_limits_set_deadline(struct http_limits *limits, int socket, int seconds)
{
    pthread_mutex_lock(&limits->lock);
    size_t kept = 0;
    for (size_t i = 0; i < limits->deadlines.count; i++) {
        if (limits->deadlines.items[i].socket != socket)
            limits->deadlines.items[kept++] = limits->deadlines.items[i];
    }
    limits->deadlines.count = kept;
    if (seconds) {
        array_push(&limits->deadlines, (struct deadline){socket, seconds_from_now(seconds).tv_sec});
        pthread_cond_signal(&limits->deadline_set);
    }
    pthread_mutex_unlock(&limits->lock);
}

bool http_limits_begin_query(struct http_limits *limits, unsigned *turn)
{
    struct timespec due = seconds_from_now(HTTP_QUEUE_S);
    pthread_mutex_lock(&limits->lock);
    int failure = 0;
    while (!failure && !limits->is_stopping && !limits->free_turns)
        failure = pthread_cond_clockwait(&limits->turn_ended, &limits->lock, CLOCK_MONOTONIC, &due);
    bool has_turn = !limits->is_stopping && limits->free_turns;
    if (has_turn) {
        *turn = (unsigned)__builtin_ctz(limits->free_turns);
        limits->free_turns &= ~(1U << *turn);
    }
    pthread_mutex_unlock(&limits->lock);
    return has_turn;
}

void http_limits_end_query(struct http_limits *limits, unsigned turn)
{
    /* Each thread's arena would otherwise keep the size of its largest query. */
    malloc_trim(0);
    pthread_mutex_lock(&limits->lock);
    limits->free_turns |= 1U << turn;
    pthread_cond_signal(&limits->turn_ended);
    pthread_mutex_unlock(&limits->lock);
}

bool http_limits_pause(struct http_limits *limits, int socket, int64_t length_us)
{
    struct pollfd events[] = {{.fd = limits->stop_event, .events = POLLIN},
                              {.fd = socket, .events = POLLRDHUP}};
    int length_ms = length_us > 0 ? (int)((length_us + MILLISECOND_US - 1) / MILLISECOND_US) : 0;
    bool has_waited = atomic_fetch_add(&limits->pause_count, 1) < HTTP_MAX_PAUSES &&
                      poll(events, LENGTH_OF(events), length_ms) == 0;
    atomic_fetch_sub(&limits->pause_count, 1);
    return has_waited;
}
