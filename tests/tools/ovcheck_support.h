// Checks on what ovcheck prints and writes.
#pragma once

#include "core/mapping.h"
#include "tests/support/literals.h"
#include "tests/support/programs.h"
#include "tests/support/testing.h"
#include "tools/common/files.h"
#include "tools/common/json.h"
#include "tools/common/npy.h"

#include <libxml/parser.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline const Outcome *ovcheck(int exit_status, const char *arguments) {
    const Outcome *run = run_program("ovcheck %s", arguments);
    if (run->exit_status != exit_status)
        FAIL("ovcheck %s exits with %d, not %d:\n%s%s", arguments, run->exit_status, exit_status,
             run->out, run->err);
    return run;
}

// Each of `phrases`, which '|' separates, must be printed, or not printed if it starts with '!'.
static inline void expect(int exit_status, const char *arguments, const char *phrases) {
    const Outcome *run = ovcheck(exit_status, arguments);
    char copy[1024], *rest = copy;
    snprintf(copy, sizeof copy, "%s", phrases);
    while (rest) {
        const char *phrase = strsep(&rest, "|");
        const bool wanted = *phrase != '!';
        if ((strstr(run->out, phrase + !wanted) || strstr(run->err, phrase + !wanted)) != wanted)
            FAIL("ovcheck %s: expected \"%s\" in:\n%s%s", arguments, phrase, run->out, run->err);
    }
}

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

static inline bool is_well_formed_xml(const char *path) {
    xmlDoc *document = xmlReadFile(path, NULL, XML_PARSE_NONET);
    const bool parsed = document != NULL;
    xmlFreeDoc(document);
    return parsed;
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

static inline Json *ovcheck_json(int status, const char *arguments) {
    Json *document = cJSON_Parse(ovcheck(status, arguments)->out);
    CHECK(document);
    return document;
}

static const char HOSTILE_NAME[] = "<script>\"&\t]]>";
