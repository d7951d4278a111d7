// The files that the programs read and write.
#pragma once

#include "core/mapping.h"
#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"
#include "tools/common/files.h"
#include "tools/common/json.h"
#include "tools/common/npy.h"

#include <stdlib.h>
#include <string.h>

static inline void save_tensor(const char *path, const char *text) {
    Arena arena = {0};
    Tensor tensor;
    Error error;
    CHECK_OK(tensor_from_text(text, &arena, &tensor, &error));
    CHECK_OK(npy_write(path, &tensor, &error));
    arena_free(&arena);
}

static inline bool file_contains(const char *path, const char *text) {
    Mapping file;
    Error error;
    CHECK_OK(mapping_open(path, &file, &error));
    const bool found = memmem(file.data, file.size, text, strlen(text)) != NULL;
    mapping_close(&file);
    return found;
}

static inline void check_tensor_text(const Tensor *actual, const char *text) {
    Arena arena = {0};
    Tensor expected;
    Error error;
    CHECK_OK(tensor_from_text(text, &arena, &expected, &error));
    CHECK_OK(tensors_match(actual, &expected, 0, &error));
    arena_free(&arena);
}

static inline void check_npy(const char *path, const char *text) {
    Arena arena = {0};
    Tensor actual;
    Error error;
    CHECK_OK(npy_read(path, &arena, &actual, &error));
    check_tensor_text(&actual, text);
    arena_free(&arena);
}

// Follows a path such as "cases/0/verdict".
static inline const Json *json_at(const Json *json, const char *path) {
    char copy[256], *rest = copy;
    snprintf(copy, sizeof copy, "%s", path);
    while (rest) {
        const char *key = strsep(&rest, "/");
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(key, NULL, 10))
                                   : cJSON_GetObjectItem(json, key);
        if (!json)
            FAIL("the JSON has no %s", path);
    }
    return json;
}
