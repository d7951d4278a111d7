#include "core/text.h"
#include "op_tables.inc"
#include "ops/op.h"

#include <string.h>

#define DECLARATION(table) extern const Op table[];
#define ENTRY(table) table,

FOR_EACH_OP_TABLE(DECLARATION)
static const Op *const FAMILIES[] = {FOR_EACH_OP_TABLE(ENTRY)};

static bool same_name(const char *a, const char *b) {
    // Most candidates fail on the first letter, which saves the call.
    return (a[0] | 0x20) == (b[0] | 0x20) && text_alike(a, b);
}

static bool is_spelled(const Op *op, const char *type) {
    if (!op->spellings[0])
        return same_name(op->name, type);
    for (int i = 0; i < COUNT_OF(op->spellings) && op->spellings[i]; i++)
        if (same_name(op->spellings[i], type))
            return true;
    return false;
}

static int newest_version(const Op *op, int opset) {
    while (opset > 0 && !(op->versions & OPSET(opset)))
        opset--;
    return opset;
}

const Op *op_find(const char *type, int opset, int *version) {
    if (opset < 0 || opset > NEWEST_OPSET)
        return NULL;
    for (int family = 0; family < COUNT_OF(FAMILIES); family++) {
        for (const Op *op = FAMILIES[family]; op->name; op++) {
            if (!is_spelled(op, type) && !(opset == 0 && same_name(op->name, type)))
                continue;
            *version = newest_version(op, opset ? opset : NEWEST_OPSET);
            if (*version || opset == 0)
                return op;
        }
    }
    return NULL;
}

const Op *op_at(int index) {
    for (int family = 0; family < COUNT_OF(FAMILIES); family++)
        for (const Op *op = FAMILIES[family]; op->name; op++)
            if (index-- == 0)
                return op;
    return NULL;
}

bool node_is(const Node *node, const char *op_name) {
    return strcmp(node->op->name, op_name) == 0;
}
