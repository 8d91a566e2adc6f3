/* V8's sampling heap profile, from `node --heap-prof` and Chrome: a tree of nodes, each with an
 * estimate of the bytes that it allocated and that were still live at the end. */
#include "import/readers.h"
#include "import/v8_tree.h"

bool heapprofile_recognise(struct text_file *head)
{
    return document_has_key(head, "\"head\"") && document_has_key(head, "\"selfSize\"");
}

bool heapprofile_read(struct importer *importer, struct text_file *file)
{
    json_t *root = document_parse(importer, file);
    struct v8_tree tree = {.importer = importer};
    v8_tree_read(&tree, root);
    importer_hold(importer, TYPE_LIVE);
    importer->place_noun = "node";
    for (size_t i = 0; i < tree.nodes.count && !importer->failed; i++) {
        const struct v8_node *node = &tree.nodes.items[i];
        importer->place = i;
        double bytes =
            document_number(importer, json_object_get(node->object, "selfSize"), "its selfSize");
        importer_add(importer, (struct source_cost){
                                   .type = TYPE_LIVE, .stack = node->stack, .amount = bytes});
    }
    v8_tree_free(&tree);
    json_decref(root);
    return !importer->failed;
}
