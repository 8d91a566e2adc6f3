/* Connections are read in order, and none can hold the collector up. */
#include "support/fake_shim.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "ingest/intake.h"
#include "ingest/listener.h"

static void note_stream(void *context, const struct chunk *chunk)
{
    text_format(context, "%d", (int)chunk->header.stream_id);
}

static int connect_to(struct intake *intake)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    intake_add(intake, ends[0]);
    return ends[1];
}

static void send_chunk(int sender, uint64_t stream_id, size_t missing_bytes)
{
    struct fake_shim shim = shim_start(stream_id, PID, 0);
    size_t length = shim.out.chunks.length - missing_bytes;
    assert_int_equal(write(sender, shim.out.chunks.bytes, length), length);
    encoder_free(&shim.out);
}

static void older_connections_come_first_and_open_ones_are_not_waited_for(void **state)
{
    (void)state;
    struct text order = {0};
    struct error error;
    struct intake *intake = intake_new(note_stream, &order, &error);
    int senders[4];
    for (size_t i = 0; i < LENGTH_OF(senders); i++)
        senders[i] = connect_to(intake);
    assert_int_equal(write(senders[3], "not a chunk", 11), 11);
    send_chunk(senders[2], 3, 0);
    send_chunk(senders[1], 2, 0);
    send_chunk(senders[0], 1, 0);
    intake_read(intake);
    assert_string_equal(text_string(&order), "123");

    send_chunk(senders[1], 2, 0);
    send_chunk(senders[0], 1, 5);
    intake_drain(intake);
    assert_string_equal(text_string(&order), "1232");
    for (size_t i = 0; i < LENGTH_OF(senders); i++) {
        assert_int_equal(send(senders[i], "", 1, MSG_NOSIGNAL), -1);
        close(senders[i]);
    }
    intake_free(intake);
    text_free(&order);
}

static void the_socket_is_private_and_leaves_nothing_behind(void **state)
{
    (void)state;
    struct listener listener;
    struct error error;
    struct stat status;
    assert_true(listener_open(&listener, &error));
    char *folder = memory_copy_string(listener.folder);
    assert_int_equal(stat(folder, &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, S_IRWXU);
    listener_close(&listener);
    assert_int_equal(stat(folder, &status), -1);
    free(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(older_connections_come_first_and_open_ones_are_not_waited_for),
        cmocka_unit_test(the_socket_is_private_and_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
