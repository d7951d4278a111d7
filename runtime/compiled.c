#include "runtime/compiled.h"

#include <stdlib.h>

ovr_compiled *compiled_retain(const ovr_compiled *compiled) {
    ovr_compiled *shared = (ovr_compiled *)compiled;
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void ovr_compiled_free(ovr_compiled *compiled) {
    if (!compiled || atomic_fetch_sub(&compiled->references, 1) != 1)
        return;
    program_close(compiled->program);
    arena_free(&compiled->draft);
    arena_free(&compiled->arena);
    model_release(compiled->model);
    free(compiled);
}

const char *ovr_compiled_description(const ovr_compiled *compiled) {
    return compiled->description;
}

const ovr_assignment *ovr_compiled_assignment(const ovr_compiled *compiled, int index) {
    const Program *program = compiled->program;
    return index >= 0 && index < program->assignment_count ? &program->assignments[index] : NULL;
}
