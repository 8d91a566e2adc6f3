/* A service whose main thread and worker each lose cycles and lists, and keep a list that grows.
 * Most of each lost structure is blocks too small to be sampled often. */
#include <atomic>
#include <memory>
#include <pthread.h>

#include "node.h"

enum { STATE_BYTES = 200, LIST_NODES = 8, NODE_BYTES = 96, READY_REQUESTS = 5000 };

struct session {
    std::shared_ptr<session> peer;
    char state[STATE_BYTES] = {};
};

static std::atomic<long> requests;

FRAME std::shared_ptr<session> open_session()
{
    return std::make_shared<session>();
}

FRAME void pair_sessions()
{
    auto first = open_session();
    first->peer = open_session();
    first->peer->peer = first;
}

/* Each list also points at the request, whose memory is soon used again. */
FRAME void drop_list(void *request)
{
    struct node *list = nullptr;
    for (int i = 0; i < LIST_NODES; i++) {
        list = node_new(NODE_BYTES, list);
        list->payload = request;
    }
}

FRAME struct node *keep_node(struct node *kept)
{
    return node_new(STATE_BYTES, kept);
}

FRAME void *serve(void *)
{
    for (struct node *volatile kept = nullptr;;) {
        void *request = node_new(STATE_BYTES * 2, nullptr);
        pair_sessions();
        drop_list(request);
        kept = keep_node(kept);
        free(request);
        if (++requests == READY_REQUESTS)
            CHECK(write(STDOUT_FILENO, "ready\n", 6) == 6);
        usleep(200);
    }
}

int main()
{
    pthread_t worker;
    CHECK(pthread_create(&worker, nullptr, serve, nullptr) == 0);
    serve(nullptr);
}
