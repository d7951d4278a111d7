// Checks on what ovcheck prints and writes.
#pragma once

#include "tests/tools/saved_files.h"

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

static inline bool is_well_formed_xml(const char *path) {
    xmlDoc *document = xmlReadFile(path, NULL, XML_PARSE_NONET);
    const bool parsed = document != NULL;
    xmlFreeDoc(document);
    return parsed;
}

static inline Json *ovcheck_json(int status, const char *arguments) {
    Json *document = cJSON_Parse(ovcheck(status, arguments)->out);
    CHECK(document);
    return document;
}

static const char HOSTILE_NAME[] = "<script>\"&\t]]>";
