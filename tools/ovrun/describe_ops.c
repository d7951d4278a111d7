#include "ops/op.h"
#include "tools/common/json.h"
#include "tools/common/printing.h"
#include "tools/ovrun/describe.h"

#include <string.h>

// The op that follows `previous` by name, or the first after NULL. Those that only transforms make
// cannot be in a file, and are left out.
static const Op *next_op(const Op *previous) {
    const Op *next = NULL, *op;
    for (int i = 0; (op = op_at(i)); i++)
        if (op->versions && (!previous || strcmp(op->name, previous->name) > 0) &&
            (!next || strcmp(op->name, next->name) < 0))
            next = op;
    return next;
}

static int spelling_count(const Op *op) {
    int count = 0;
    while (count < COUNT_OF(op->spellings) && op->spellings[count])
        count++;
    return count;
}

static void add_op(Json *list, const Op *op) {
    Json *entry = json_add_object(list, NULL);
    json_add_text(entry, "name", op->name);
    Json *versions = json_add_array(entry, "versions");
    for (int opset = 1; opset <= NEWEST_OPSET; opset++)
        if (op->versions & OPSET(opset))
            json_add_integer(versions, NULL, opset);
    Json *spellings = json_add_array(entry, "spellings");
    for (int i = 0; i < max_i64(spelling_count(op), 1); i++)
        json_add_text(spellings, NULL, op->spellings[i] ? op->spellings[i] : op->name);
}

static void print_row(const char *name, const char *versions, const char *spellings) {
    printf("%-50s%-*s%s\n", name, spellings[0] ? 14 : 0, versions, spellings);
}

static void print_op(const Op *op) {
    Line versions = {0}, spellings = {0};
    for (int opset = 1; opset <= NEWEST_OPSET; opset++)
        if (op->versions & OPSET(opset))
            line_append(&versions, "%s%d", versions.text[0] ? " " : "", opset);
    for (int i = 0; i < spelling_count(op); i++)
        line_append(&spellings, "%s%s", i ? ", " : "", op->spellings[i]);
    print_row(op->name, versions.text, spellings.text);
}

Status describe_ops(bool json, Error *error) {
    if (json) {
        Json *list = cJSON_CreateArray();
        for (const Op *op = next_op(NULL); op; op = next_op(op))
            add_op(list, op);
        return json_print(list, error);
    }
    print_row("operation", "versions", "layer types, where they differ");
    for (const Op *op = next_op(NULL); op; op = next_op(op))
        print_op(op);
    return OVR_OK;
}
