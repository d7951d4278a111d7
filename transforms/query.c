#include "transforms/query.h"

#include <string.h>

bool node_is_any(const Node *node, const char *op_names) {
    const char *name = node->op->name;
    const size_t length = strlen(name);
    for (const char *at = op_names; (at = strstr(at, name)); at += length)
        if ((at == op_names || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool node_only_reshapes(const Node *node) {
    return node_is_any(node, "Reshape Squeeze Unsqueeze Identity");
}
