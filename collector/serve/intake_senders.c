#include "serve/intake_senders.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "ingest/inlet.h"
#include "ingest/link.h"
#include "serve/intake_journal.h"
#include "store/file.h"

enum {
    CALM_MS = 250,
    HURRIED_MS = 1,
    HURRIED_BYTES = 32 << 10, /* So much at once may be only the start of a checkpoint. */
    READ_BYTES = 64 << 10,
    TURN_BYTES = 1 << 20,
    TURN_CONNECTIONS = 1024,
    RATION_MIB = 64, /* For each process, in each RATION_US. */
    RATION_US = 60 * SECOND_US,
    ASKING_US = 2 * SECOND_US,
    EXEC_US = SECOND_US /* A journal waits this long for the program that its process became. */
};

struct sender {
    struct inlet inlet; /* Its socket is -1 once it has closed. */
    pid_t pid;
    struct chunk_reader reader; /* It has a buffer only while a chunk is part-way in. */
    struct losses losses;
    struct journal journal;
    int64_t closed_us;
    int64_t asked_us;
    int64_t ration_us;
    int64_t ration_bytes;
    bool is_heard;
    bool is_cut_off; /* It was still connected when the server stopped. */
};

struct senders {
    struct journals journals;
    int listener;
    bool admits_all;
    ARRAY(struct sender) list; /* Oldest first, so that a stream ends before its exec's begins. */
    uint8_t buffer[READ_BYTES];
};

struct senders *senders_new(const struct store_settings *settings, int listener, bool admits_all)
{
    struct senders *senders = memory_zeroed(1, sizeof *senders);
    senders->journals.settings = settings;
    senders->listener = listener;
    senders->admits_all = admits_all;
    return senders;
}

static void accept_waiting(struct senders *senders, int64_t now_us)
{
    for (int i = 0; i < TURN_CONNECTIONS; i++) {
        int connection = inlet_accept(senders->listener);
        if (connection < 0 && (errno == EMFILE || errno == ENFILE)) {
            struct error problem;
            store_fail(&problem, "take more processes into", senders->journals.settings->folder);
            senders->journals.settings->report(&problem);
        }
        if (connection < 0)
            return;
        struct ucred peer;
        socklen_t length = sizeof peer;
        if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 &&
            (senders->admits_all || peer.uid == geteuid() || peer.uid == 0))
            array_push(&senders->list, (struct sender){.inlet = inlet_over(connection),
                                                       .pid = peer.pid,
                                                       .journal = JOURNAL_NONE,
                                                       .asked_us = now_us});
        else
            close(connection);
    }
}

/* A sender that sees the connection close may count on all that it sent being in the store. */
static void hang_up(struct senders *senders, struct sender *sender, int64_t now_us)
{
    journal_flush(&senders->journals, &sender->journal);
    inlet_close(&sender->inlet);
    sender->closed_us = now_us;
    chunk_reader_free(&sender->reader);
}

/* A stream's first chunk, from a pid whose connection has just closed, follows an exec. */
static void inherit_journal(struct senders *senders, struct sender *heir)
{
    for (struct sender *older = heir; heir->pid && older-- > senders->list.items;) {
        if (older->pid != heir->pid || older->inlet.socket >= 0 || older->journal.descriptor < 0)
            continue;
        heir->journal = older->journal;
        older->journal = JOURNAL_NONE;
        return;
    }
}

/* False if the sender is broken. */
static bool take_chunks(struct senders *senders, struct sender *sender, size_t size_bytes)
{
    struct chunk_reader *reader = &sender->reader;
    reader->losses = &sender->losses;
    memcpy(chunk_reader_room(reader, size_bytes), senders->buffer, size_bytes);
    chunk_reader_fill(reader, size_bytes);
    struct chunk chunk;
    enum chunk_result result;
    while ((result = chunk_reader_next(reader, false, &chunk)) == CHUNK_WHOLE) {
        if (sender->losses.gaps || chunk.header.stream_id == STORE_STREAM_ID)
            return false;
        if (!sender->is_heard && !chunk.header.sequence)
            inherit_journal(senders, sender);
        sender->is_heard = true;
        journal_add(&senders->journals, &sender->journal, &chunk);
    }
    bool is_sound = result == CHUNK_WANTS_MORE && !reader->skipped_bytes;
    if (reader->start == reader->end)
        chunk_reader_free(reader);
    return is_sound;
}

static void report_sender(const struct senders *senders, const struct sender *sender,
                          bool is_flooding)
{
    struct error problem;
    if (is_flooding) {
        error_set(&problem, "process %d sent over %d MiB in a minute, and must wait for the next",
                  sender->pid, RATION_MIB);
        error_advise(&problem, "Lower its PROF_CPU_HZ or PROF_WALL_HZ, or use PROF_HEAP=auto.");
    } else {
        error_set(&problem, "process %d sent something other than a stream, and was cut off",
                  sender->pid);
        error_advise(&problem, "Preload the libprof.so of this version of prof.");
    }
    senders->journals.settings->report(&problem);
}

/* Then its turn has no limit: a stream must be read to its end before that of its exec begins. */
static bool has_hung_up(const struct sender *sender)
{
    return poll(&(struct pollfd){sender->inlet.socket, POLLRDHUP, 0}, 1, 0) > 0;
}

/* Gives the bytes that it read. */
static size_t read_sender(struct senders *senders, struct sender *sender, int64_t now_us)
{
    if (now_us >= sender->ration_us) {
        sender->ration_us = now_us + RATION_US;
        sender->ration_bytes = (int64_t)RATION_MIB * TURN_BYTES;
    }
    size_t total_bytes = 0;
    while (sender->inlet.socket >= 0 && sender->ration_bytes > 0 &&
           (total_bytes < TURN_BYTES || has_hung_up(sender))) {
        ssize_t got_bytes = inlet_read(&sender->inlet, senders->buffer, READ_BYTES);
        if (got_bytes < 0 && (errno == EAGAIN || errno == EINTR))
            break;
        if (got_bytes <= 0) {
            hang_up(senders, sender, now_us);
            break;
        }
        total_bytes += (size_t)got_bytes;
        sender->ration_bytes -= got_bytes;
        if (!take_chunks(senders, sender, (size_t)got_bytes)) {
            report_sender(senders, sender, false);
            journal_close(&senders->journals, &sender->journal, HOLE_HUNG_UP);
            hang_up(senders, sender, now_us);
        } else if (sender->ration_bytes <= 0) {
            report_sender(senders, sender, true);
        }
        if (sender->journal.pending.length >= TURN_BYTES)
            journal_flush(&senders->journals, &sender->journal);
    }
    journal_flush(&senders->journals, &sender->journal);
    return total_bytes;
}

static void tend(struct senders *senders, struct sender *sender, int64_t now_us)
{
    if (sender->inlet.socket < 0) {
        if (now_us >= sender->closed_us + EXEC_US)
            journal_close(&senders->journals, &sender->journal, HOLE_HUNG_UP);
    } else if (sender->is_heard &&
               journal_wants_checkpoint(&senders->journals, &sender->journal, now_us) &&
               now_us >= sender->asked_us + ASKING_US) {
        sender->asked_us = now_us;
        link_send(sender->inlet.socket, (struct control_message){.kind = CONTROL_CHECKPOINT});
    }
}

int senders_serve(struct senders *senders)
{
    int64_t now_us = clock_now_us();
    size_t old_count = senders->list.count;
    accept_waiting(senders, now_us);
    bool is_hurried = senders->list.count - old_count >= TURN_CONNECTIONS / 4;
    for (size_t i = 0; i < senders->list.count; i++)
        is_hurried |= read_sender(senders, &senders->list.items[i], now_us) >= HURRIED_BYTES;
    size_t kept = 0;
    for (size_t i = 0; i < senders->list.count; i++) {
        struct sender *sender = &senders->list.items[i];
        tend(senders, sender, now_us);
        if (sender->inlet.socket >= 0 || sender->journal.descriptor >= 0)
            senders->list.items[kept++] = *sender;
    }
    senders->list.count = kept;
    return is_hurried ? HURRIED_MS : CALM_MS;
}

/* Closes the connections that were accepted, which makes room for those that still wait. */
static void take_last(struct senders *senders)
{
    int64_t now_us = clock_now_us();
    for (size_t i = 0; i < senders->list.count; i++) {
        struct sender *sender = &senders->list.items[i];
        sender->is_cut_off = sender->inlet.socket >= 0 && !has_hung_up(sender);
        shutdown(sender->inlet.socket, SHUT_RD);
        sender->ration_us = 0;
        read_sender(senders, sender, now_us);
    }
    for (size_t i = 0; i < senders->list.count; i++) {
        struct sender *sender = &senders->list.items[i];
        journal_close(&senders->journals, &sender->journal,
                      sender->is_cut_off ? HOLE_SERVER_STOPPED : HOLE_HUNG_UP);
        if (sender->inlet.socket >= 0)
            hang_up(senders, sender, 0);
    }
    senders->list.count = 0;
    accept_waiting(senders, now_us);
}

void senders_free(struct senders *senders)
{
    if (!senders)
        return;
    shutdown(senders->listener, SHUT_RD);
    accept_waiting(senders, clock_now_us());
    do
        take_last(senders);
    while (senders->list.count);
    array_free(&senders->list);
    free(senders->journals.expanded);
    chunk_masker_free(&senders->journals.masker);
    free(senders);
}
