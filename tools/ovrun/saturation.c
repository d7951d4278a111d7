#include "tools/ovrun/saturation.h"

#include "tools/common/printing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct Saturation {
    const char *layer;
    int64_t count;
    struct Saturation *next;
} Saturation;

static void add_saturation(void *user, const char *layer, int64_t count) {
    Run *run = user;
    Saturation **link = &run->saturations;
    while (*link && strcmp((*link)->layer, layer) != 0)
        link = &(*link)->next;
    if (!*link) {
        const Saturation first = {arena_strdup(&run->arena, layer)};
        *link = first.layer ? arena_copy(&run->arena, &first, 1, sizeof first) : NULL;
    }
    if (*link)
        (*link)->count += count;
}

void saturation_watch(Run *run) {
    ovr_request_observe(run->request,
                        &(ovr_observer){.on_saturation = add_saturation, .user = run});
}

void saturation_report(const Run *run) {
    for (const Saturation *at = run->saturations; at; at = at->next)
        fprintf(stderr, "warning: %" PRId64 " values saturated in layer \"%s\"\n", at->count,
                printable(at->layer).text);
}

void saturation_merge(Run *total, const Run *part) {
    for (const Saturation *at = part->saturations; at; at = at->next)
        add_saturation(total, at->layer, at->count);
}
