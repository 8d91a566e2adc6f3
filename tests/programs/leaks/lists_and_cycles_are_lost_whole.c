/* Loses a list, a cycle and a tree, and keeps one of each. */
#include "node.h"

static struct node *volatile kept[3];

FRAME struct node *make_list(int length)
{
    struct node *head = NULL;
    while (length--)
        head = node_new(40, head);
    return head;
}

FRAME struct node *make_cycle(void)
{
    struct node *last = node_new(24, NULL);
    last->next = node_new(100, node_new(1000, last));
    return last;
}

FRAME struct node *make_tree(int depth)
{
    struct node *root = node_new(16, depth ? make_tree(depth - 1) : NULL);
    root->payload = depth ? make_tree(depth - 1) : NULL;
    return root;
}

FRAME void lose_some(void)
{
    USE(make_list(300));
    USE(make_cycle());
    USE(make_tree(5));
}

int main(void)
{
    kept[0] = make_list(7);
    kept[1] = make_cycle();
    kept[2] = make_tree(2);
    lose_some();
    return 0;
}
