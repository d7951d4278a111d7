#include "tools/ovrun/destinations.h"

#include "tools/common/files.h"
#include "tools/common/ports.h"

#include <string.h>

#define NAME "{name}"
#define STEM "{stem}"
enum { PLACEHOLDER_LENGTH = sizeof NAME - 1 };

static bool folder_exists_for(const char *path) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", folder_length(path), path);
    return is_folder(folder);
}

static Status plan_output(const Run *run, const char *argument, Destination *destination,
                          Error *error) {
    const Ports outputs = output_ports(run->model);
    const char *path;
    const int named = split_port_argument(&outputs, argument, &path);
    const char *equals = named < 0 ? strchr(argument, '=') : NULL;
    // "logit=out.npy" is a misspelt name, but "./lr=0.1.npy" and "lr=0.1/out.npy" are paths.
    REQUIRE(!equals || strchr(equals, '/') || folder_exists_for(argument), error,
            "the model has no output \"%.*s\"; its outputs are: %s", (int)(equals - argument),
            argument, ports_describe(&outputs).text);
    *destination = (Destination){path, named};
    if (has_extension(path, ".npz"))
        return OVR_OK;
    if (has_extension(path, ".ark"))
        return INVALID(error, "--output %s needs utterances: give .ark or .npz inputs", argument);
    REQUIRE(!has_extension(path, ".jsonl") && !has_extension(path, ".json"), error,
            "JSON goes to standard output: use --json > %s", path);
    REQUIRE(has_extension(path, ".npy") || has_extension(path, ".png"), error,
            "--output %s must end in .npy, .npz or .png", argument);
    REQUIRE(named >= 0 || run->output_count == 1, error,
            "%s can hold one output; choose it with --output NAME=FILE, or use .npz or "
            "--output-dir. The outputs are: %s",
            path, ports_describe(&outputs).text);
    destination->output = named >= 0 ? named : 0;
    return OVR_OK;
}

static const char *find_placeholder(const char *pattern) {
    const char *name = strstr(pattern, NAME), *stem = strstr(pattern, STEM);
    return !stem || (name && name < stem) ? name : stem;
}

Status destinations_plan(Run *run, int series_length, Destinations *destinations, Error *error) {
    const Options *options = &run->options;
    const int numbered = options->output_folder ? run->output_count : 0;
    const int count = numbered + options->outputs.count + (options->draw != NULL);
    Destination *items = ARENA_NEW(&run->arena, Destination, count);
    REQUIRE_MEMORY(items, error);
    *destinations = (Destinations){items, count};
    REQUIRE(!numbered || options->output_folder[0], error, "--output-dir is empty");
    for (int i = 0; i < numbered; i++) {
        const char *name =
            arena_printf(&run->arena, "%soutput_%d.npy", series_length ? NAME "/" : "", i);
        REQUIRE_MEMORY(name, error);
        items[i] = (Destination){path_join(&run->arena, options->output_folder, name), i, true};
        REQUIRE_MEMORY(items[i].path, error);
    }
    for (int i = 0; i < options->outputs.count; i++)
        TRY(plan_output(run, options->outputs.items[i], &items[numbered + i], error));
    REQUIRE(!options->draw || has_extension(options->draw, ".png"), error,
            "--draw %s must end in .png", options->draw);
    if (options->draw)
        items[count - 1] = (Destination){options->draw, DRAWING};
    for (int i = 0; i < count && series_length > 1; i++)
        REQUIRE(find_placeholder(items[i].path), error,
                "each of the %d files would be saved as %s; put " NAME " or " STEM " in that path",
                series_length, items[i].path);
    return OVR_OK;
}

// A leading dot starts no extension, or "...png" would become the parent folder.
static int placeholder_length(const char *placeholder, const char *name) {
    const bool is_stem = strncmp(placeholder, STEM, PLACEHOLDER_LENGTH) == 0;
    return is_stem && name[folder_length(name)] != '.' ? stem_length(name) : (int)strlen(name);
}

static Status expand(const char *pattern, const char *name, Arena *arena, const char **path,
                     Error *error) {
    *path = "";
    for (const char *at; *path && (at = find_placeholder(pattern));
         pattern = at + PLACEHOLDER_LENGTH)
        *path = arena_printf(arena, "%s%.*s%.*s", *path, (int)(at - pattern), pattern,
                             placeholder_length(at, name), name);
    *path = *path ? arena_printf(arena, "%s%s", *path, pattern) : NULL;
    REQUIRE_MEMORY(*path, error);
    REQUIRE(strlen(*path + folder_length(*path)) <= NAME_MAX, error,
            "its result would need a name of over %d bytes", NAME_MAX);
    return OVR_OK;
}

Status destinations_name(const Destinations *patterns, const char *name, Arena *arena,
                         Destinations *named, Error *error) {
    *named = (Destinations){ARENA_NEW(arena, Destination, patterns->count), patterns->count};
    REQUIRE_MEMORY(named->items, error);
    for (int i = 0; i < patterns->count; i++) {
        named->items[i] = (Destination){.output = patterns->items[i].output, .makes_folder = true};
        TRY(expand(patterns->items[i].path, name, arena, &named->items[i].path, error));
    }
    return OVR_OK;
}

void destinations_add_writes(const Destinations *destinations, Footprint *footprint) {
    for (int i = 0; i < destinations->count; i++)
        footprint_write(footprint, destinations->items[i].path);
}
