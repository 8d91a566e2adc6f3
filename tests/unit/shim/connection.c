#include "stream/connection.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "stream/socket.h"
#include "test.h"

enum { PIECE_BYTES = 16 << 10, BURST_PIECES = 256, QUEUE_LENGTH = 64, SOCKET_BYTES = 64 << 10 };
enum { MAX_BACKLOG_BYTES = 32 << 20 };

/* A collector that reads only when someone knocks, and a connection to it. */
struct sleeper {
    char folder[sizeof "/tmp/prof-XXXXXX"];
    struct sockaddr_un address;
    int listener;
    int fd;
    size_t read_bytes;
    struct connection connection;
};

static const uint8_t piece[PIECE_BYTES];
static const struct sealed_chunk chunk = {.bytes = piece, .size_bytes = sizeof piece};

static int set_up(void **state)
{
    static struct sleeper sleeper;
    sleeper = (struct sleeper){.folder = "/tmp/prof-XXXXXX", .address.sun_family = AF_UNIX};
    char *path = sleeper.address.sun_path;
    assert_non_null(mkdtemp(sleeper.folder));
    snprintf(path, sizeof sleeper.address.sun_path, "%s/socket", sleeper.folder);
    sleeper.listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    assert_int_equal(
        bind(sleeper.listener, (struct sockaddr *)&sleeper.address, sizeof sleeper.address), 0);
    assert_int_equal(listen(sleeper.listener, QUEUE_LENGTH), 0);
    connection_open(&sleeper.connection, socket_connect(path), CONNECTION_CURRENT);
    sleeper.connection.path = path;
    setsockopt(sleeper.connection.fd, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
    sleeper.fd = accept4(sleeper.listener, NULL, NULL, SOCK_NONBLOCK);
    *state = &sleeper;
    return sleeper.fd < 0;
}

static int tear_down(void **state)
{
    struct sleeper *sleeper = *state;
    connection_close(&sleeper->connection);
    close(sleeper->fd);
    close(sleeper->listener);
    return unlink(sleeper->address.sun_path) || rmdir(sleeper->folder);
}

static int take_knocks(const struct sleeper *sleeper)
{
    int knocks = 0;
    for (int fd; (fd = accept(sleeper->listener, NULL, NULL)) >= 0; knocks++)
        close(fd);
    return knocks;
}

static void read_all(struct sleeper *sleeper)
{
    uint8_t bytes[PIECE_BYTES];
    for (ssize_t got; (got = read(sleeper->fd, bytes, sizeof bytes)) > 0;)
        sleeper->read_bytes += (size_t)got;
}

TEST(a_collector_that_reads_at_each_knock_misses_nothing_of_a_burst)
{
    struct sleeper *sleeper = *state;
    for (int i = 0; i < BURST_PIECES; i++) {
        assert_true(connection_send(&sleeper->connection, &chunk));
        if (take_knocks(sleeper))
            read_all(sleeper);
    }
    while (connection_has_backlog(&sleeper->connection)) {
        read_all(sleeper);
        connection_drain(&sleeper->connection, 0);
    }
    read_all(sleeper);
    assert_int_equal(sleeper->read_bytes, BURST_PIECES * PIECE_BYTES);
}

TEST(a_collector_gets_one_knock_each_time_its_socket_fills)
{
    struct sleeper *sleeper = *state;
    while (connection_send(&sleeper->connection, &chunk))
        continue;
    assert_int_equal(take_knocks(sleeper), 1);
    read_all(sleeper);
    connection_drain(&sleeper->connection, 0);
    connection_drain(&sleeper->connection, 0);
    assert_int_equal(take_knocks(sleeper), 1);
}

TEST(what_is_held_for_a_stalled_collector_is_bounded_however_often_it_is_handed_over)
{
    struct sleeper *sleeper = *state;
    size_t taken_bytes = 0;
    for (int i = 1; connection_send(&sleeper->connection, &chunk); i++) {
        taken_bytes += PIECE_BYTES;
        assert_true(taken_bytes <= MAX_BACKLOG_BYTES + 4 * SOCKET_BYTES);
        if (i % BURST_PIECES == 0) {
            connection_hand_over(&sleeper->connection, 0);
            assert_false(connection_has_backlog(&sleeper->connection));
        }
    }
    assert_true(taken_bytes >= MAX_BACKLOG_BYTES);

    struct sealed_chunk last = {.bytes = piece, .size_bytes = sizeof piece, .checkpoint = true};
    assert_false(connection_send(&sleeper->connection, &last));
    sleeper->connection.is_ending = true;
    assert_true(connection_send(&sleeper->connection, &last));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(
            a_collector_that_reads_at_each_knock_misses_nothing_of_a_burst, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_collector_gets_one_knock_each_time_its_socket_fills,
                                        set_up, tear_down),
        cmocka_unit_test_setup_teardown(
            what_is_held_for_a_stalled_collector_is_bounded_however_often_it_is_handed_over, set_up,
            tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
