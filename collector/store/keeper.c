#include "store/keeper.h"

#include <malloc.h>
#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "store/upkeep.h"

enum {
    PASS_SECONDS = 2,
    ROLLING_US = 2 * SECOND_US, /* At a stretch, so that journals do not wait behind a backlog. */
    SURVEY_US = 30 * SECOND_US  /* Between looks at a large index that has not changed. */
};

struct keeper {
    struct upkeep upkeep;
    int64_t survey_us;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopping;
    bool must_stop;
};

static bool mend_index(struct upkeep *upkeep, struct error *error)
{
    if (store_index_check(&upkeep->index, error))
        return true;
    store_index_close(&upkeep->index);
    if (store_index_open(&upkeep->index, upkeep->settings->folder, upkeep->settings->report, error))
        return true;
    store_index_close(&upkeep->index);
    return false;
}

/* True if there is more to do at once. */
static bool make_pass(struct keeper *keeper, int64_t rolling_us)
{
    struct upkeep *upkeep = &keeper->upkeep;
    struct error problem;
    if (!mend_index(upkeep, &problem)) {
        upkeep->settings->report(&problem);
        return false;
    }
    int changes_before = sqlite3_total_changes(upkeep->index.database);
    bool ok = upkeep_seal(upkeep, &problem);
    int64_t now_us = clock_now_us();
    bool has_more = false;
    if (!ok || sqlite3_total_changes(upkeep->index.database) != changes_before ||
        now_us >= keeper->survey_us) {
        for (has_more = true; ok && has_more && clock_now_us() < now_us + rolling_us;)
            ok = upkeep_roll_up(upkeep, &has_more, &problem);
        upkeep_trim(upkeep);
        keeper->survey_us = has_more ? 0 : now_us + lesser(SURVEY_US, upkeep->settings->keep_us);
        malloc_trim(0);
    }
    if (!ok || !store_index_check(&upkeep->index, &problem))
        upkeep->settings->report(&problem);
    return ok && has_more;
}

static void *keep(void *context)
{
    struct keeper *keeper = context;
    for (bool must_stop = false; !must_stop;) {
        bool has_more = make_pass(keeper, ROLLING_US);
        struct timespec deadline;
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec += has_more ? 0 : PASS_SECONDS;
        pthread_mutex_lock(&keeper->lock);
        if (!keeper->must_stop)
            pthread_cond_clockwait(&keeper->stopping, &keeper->lock, CLOCK_MONOTONIC, &deadline);
        must_stop = keeper->must_stop;
        pthread_mutex_unlock(&keeper->lock);
    }
    make_pass(keeper, 0);
    return NULL;
}

static void keeper_free(struct keeper *keeper)
{
    store_index_close(&keeper->upkeep.index);
    store_symbols_free(&keeper->upkeep.symbols);
    pthread_cond_destroy(&keeper->stopping);
    pthread_mutex_destroy(&keeper->lock);
    free(keeper);
}

struct keeper *keeper_start(const struct store_settings *settings, struct error *error)
{
    struct keeper *keeper = memory_zeroed(1, sizeof *keeper);
    keeper->upkeep.settings = settings;
    pthread_mutex_init(&keeper->lock, NULL);
    pthread_cond_init(&keeper->stopping, NULL);
    /* A full disk may have room later, and each pass tries again. */
    store_index_close(&keeper->upkeep.index);
    if (!mend_index(&keeper->upkeep, error))
        settings->report(error);
    int failure = thread_start(&keeper->thread, keep, keeper);
    if (!failure)
        return keeper;
    error_set(error, "cannot start a thread: %s", strerror(failure));
    error_advise(error, "Raise the limit on processes, with `ulimit -u`.");
    keeper_free(keeper);
    return NULL;
}

void keeper_stop(struct keeper *keeper)
{
    if (!keeper)
        return;
    pthread_mutex_lock(&keeper->lock);
    keeper->must_stop = true;
    pthread_cond_signal(&keeper->stopping);
    pthread_mutex_unlock(&keeper->lock);
    pthread_join(keeper->thread, NULL);
    keeper_free(keeper);
}
