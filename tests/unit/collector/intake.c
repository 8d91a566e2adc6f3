/* Connections are read in order, and none can hold the collector up. */
#include "support/fake_shim.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/proc_files.h"
#include "ingest/intake.h"
#include "ingest/listener.h"
#include "wire/control.h"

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

/* Sends a chunk's first byte, and the rest in the file. */
static void hand_over(int sender, uint64_t stream_id, int seals, off_t hole_bytes)
{
    struct fake_shim shim = shim_start(stream_id, PID, 0);
    const struct text *bytes = &shim.out.chunks;
    int file = memfd_create("backlog", MFD_ALLOW_SEALING);
    assert_int_equal(write(file, bytes->bytes, bytes->length), bytes->length);
    assert_int_equal(ftruncate(file, (off_t)bytes->length + hole_bytes), 0);
    assert_int_equal(lseek(file, 1, SEEK_SET), 1);
    assert_int_equal(fcntl(file, F_ADD_SEALS, seals), 0);
    union control_loan loan = {.header = {.cmsg_len = CMSG_LEN(sizeof file),
                                          .cmsg_level = SOL_SOCKET,
                                          .cmsg_type = SCM_RIGHTS}};
    memcpy(CMSG_DATA(&loan.header), &file, sizeof file);
    struct msghdr message = {.msg_iov = &(struct iovec){bytes->bytes, 1},
                             .msg_iovlen = 1,
                             .msg_control = &loan,
                             .msg_controllen = sizeof loan};
    assert_int_equal(sendmsg(sender, &message, 0), 1);
    close(file);
    encoder_free(&shim.out);
}

static void a_backlog_is_read_in_its_place_if_it_is_sealed_and_of_bounded_size(void **state)
{
    (void)state;
    struct text order = {0};
    struct error error;
    struct intake *intake = intake_new(note_stream, &order, &error);
    int senders[3];
    for (size_t i = 0; i < LENGTH_OF(senders); i++)
        senders[i] = connect_to(intake);
    send_chunk(senders[0], 1, 0);
    hand_over(senders[0], 2, CONTROL_HANDOVER_SEALS, 0);
    hand_over(senders[0], 3, CONTROL_HANDOVER_SEALS, 0);
    send_chunk(senders[0], 4, 0);
    hand_over(senders[1], 5, F_SEAL_SHRINK, 0);
    hand_over(senders[2], 6, CONTROL_HANDOVER_SEALS, CONTROL_HANDOVER_MAX_BYTES);
    intake_read(intake);
    assert_string_equal(text_string(&order), "1234");
    for (size_t i = 0; i < LENGTH_OF(senders); i++) {
        assert_int_equal(send(senders[i], "", 1, MSG_NOSIGNAL), i ? -1 : 1);
        close(senders[i]);
    }
    intake_free(intake);
    text_free(&order);
}

static void the_socket_cannot_be_found_by_others_and_leaves_nothing_behind(void **state)
{
    (void)state;
    struct listener listener;
    struct error error;
    struct stat status;
    assert_true(listener_open(&listener, &error));
    char *folder = memory_copy_string(listener.folder);
    assert_int_equal(stat(folder, &status), 0);
    assert_int_equal(status.st_mode & ACCESSPERMS,
                     geteuid() ? S_IRWXU : S_IRWXU | S_IXGRP | S_IXOTH);
    struct text sockets = {0};
    assert_true(proc_read_path("/proc/net/unix", &sockets));
    assert_true(geteuid() || !strstr(text_string(&sockets), strrchr(listener.path, '/')));
    text_free(&sockets);
    listener_close(&listener);
    assert_int_equal(stat(folder, &status), -1);
    free(folder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(older_connections_come_first_and_open_ones_are_not_waited_for),
        cmocka_unit_test(a_backlog_is_read_in_its_place_if_it_is_sealed_and_of_bounded_size),
        cmocka_unit_test(the_socket_cannot_be_found_by_others_and_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
