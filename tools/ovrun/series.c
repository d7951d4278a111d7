#include "tools/ovrun/series.h"

#include "tools/common/files.h"
#include "tools/common/folders.h"
#include "tools/common/ports.h"
#include "tools/common/utterances.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Series *series;
    Arena *arena;
    Error *error;
    char folder[PATH_MAX]; // of the files being added, resolved and with a final slash
    int shared;            // the length of the folder that holds all files so far
} Lister;

static Status enter_folder(Lister *lister, const char *path, int length) {
    const Series *series = lister->series;
    char given[PATH_MAX], *folder = lister->folder;
    errno = ENAMETOOLONG;
    if (snprintf(given, PATH_MAX, "%.*s", length, path) >= PATH_MAX ||
        !path_resolve(given, folder) || strlen(folder) + 2 > PATH_MAX)
        return IO_FAILURE(lister->error, "cannot find %s: %s", path, strerror(errno));
    if (folder[1])
        memcpy(folder + strlen(folder), "/", 2);
    if (series->count == 0)
        lister->shared = (int)strlen(folder);
    while (series->count && (strncmp(folder, series->files->name, lister->shared) != 0 ||
                             folder[lister->shared - 1] != '/'))
        lister->shared--;
    return OVR_OK;
}

// Until the shared folder is known, a name is an absolute path.
static Status add_file(Lister *lister, const char *path, const char *within_folder) {
    Series *series = lister->series;
    const char *name = arena_printf(lister->arena, "%s%s", lister->folder, within_folder);
    series->files = arena_grow(lister->arena, series->files, series->count, sizeof(SeriesFile));
    REQUIRE_MEMORY(name && series->files, lister->error);
    series->files[series->count++] = (SeriesFile){path, name};
    return OVR_OK;
}

static bool looks_like_input(const char *path) {
    return has_extension(path, ".jpg") || has_extension(path, ".jpeg") ||
           has_extension(path, ".png") || has_extension(path, ".npy");
}

static Status add_folder(Lister *lister, const char *folder) {
    TextList paths;
    TRY(folder_list(folder, lister->arena, &paths, lister->error));
    TRY(enter_folder(lister, folder, (int)strlen(folder)));
    for (int i = 0; i < paths.count; i++) {
        const char *path = paths.items[i], *within = path + strlen(folder);
        if (looks_like_input(path) || is_folder(path))
            TRY(add_file(lister, path, within + strspn(within, "/")));
        else
            lister->series->skipped++;
    }
    return OVR_OK;
}

static Status add_argument(Lister *lister, const char *path) {
    if (is_folder(path))
        return add_folder(lister, path);
    REQUIRE(!is_utterance_file(path), lister->error,
            "%s holds utterances, and needs its own --input", path);
    TRY(enter_folder(lister, path, folder_length(path)));
    return add_file(lister, path, path + folder_length(path));
}

static int compare_stems(const char *a, const char *b) {
    const int a_length = stem_length(a), b_length = stem_length(b);
    const int difference = memcmp(a, b, min_i64(a_length, b_length));
    return difference ? difference : a_length - b_length;
}

static int by_stem(const void *left, const void *right) {
    return compare_stems(((const SeriesFile *)left)->name, ((const SeriesFile *)right)->name);
}

// It has the input's own file or folder, if there is one, and then `more`.
static Status add_series(Run *run, int input, const TextList *more, SeriesSet *set, Error *error) {
    const char *own = run->inputs[input].path;
    Series *series = &set->items[set->count++];
    *series = (Series){input, own ? own : more->items[0]};
    run->inputs[input].path = series->origin;
    Lister lister = {series, &run->arena, error};
    if (own)
        TRY(add_argument(&lister, own));
    for (int i = 0; i < more->count; i++)
        TRY(add_argument(&lister, more->items[i]));
    REQUIRE(series->count, error, "there is no .jpg, .jpeg, .png or .npy file in or under %s",
            series->origin);
    for (int i = 0; i < series->count; i++)
        series->files[i].name += lister.shared;
    if (series != set->items)
        qsort(series->files, series->count, sizeof(SeriesFile), by_stem);
    return OVR_OK;
}

// The first input without a file. If there is none, a shell has probably spread `--input *.jpg`.
static Status find_input_for_operands(const Run *run, int *input, Error *error) {
    const Ports ports = input_ports(run->model);
    for (*input = 0; *input < ports.count; ++*input)
        if (!run->inputs[*input].path)
            return OVR_OK;
    const TextList *arguments = &run->options.inputs;
    for (int i = arguments->count - 1; i >= 0; i--)
        for (*input = 0; *input < ports.count; ++*input)
            if (run->inputs[*input].path == arguments->items[i]) // so it was given without a name
                return OVR_OK;
    return INVALID(error, "no input is left for %s; the model's inputs are: %s",
                   run->options.files.items[0], ports_describe(&ports).text);
}

Status series_find(Run *run, SeriesSet *set, Error *error) {
    const Options *options = &run->options;
    const int input_count = ovr_model_input_count(run->model);
    *set = (SeriesSet){ARENA_NEW(&run->arena, Series, input_count)};
    REQUIRE_MEMORY(set->items, error);
    if (options->files.count) {
        int input;
        TRY(find_input_for_operands(run, &input, error));
        TRY(add_series(run, input, &options->files, set, error));
    }
    for (int i = 0; i < input_count; i++)
        if (!series_feeds(set, i) && run->inputs[i].path && is_folder(run->inputs[i].path))
            TRY(add_series(run, i, &(TextList){0}, set, error));
    return OVR_OK;
}

bool series_feeds(const SeriesSet *set, int input) {
    for (int i = 0; i < set->count; i++)
        if (set->items[i].input == input)
            return true;
    return false;
}

// The file of the same name, or else the only one that differs in its extension.
static Status find_partner(const Series *series, const SeriesFile *file, const char **path,
                           Error *error) {
    const SeriesFile *end = series->files + series->count;
    const SeriesFile *first = bsearch(file, series->files, series->count, sizeof *file, by_stem);
    REQUIRE(first, error, "%s has no file of the same name in %s", file->path, series->origin);
    while (first > series->files && by_stem(first - 1, file) == 0)
        first--;
    const SeriesFile *match = first;
    for (; match < end && by_stem(match, file) == 0; match++) {
        *path = match->path;
        if (strcmp(match->name, file->name) == 0)
            return OVR_OK;
    }
    REQUIRE(match == first + 1, error, "%s could go with %s or with %s", file->path, first[0].path,
            first[1].path);
    return OVR_OK;
}

Status series_select(const SeriesSet *set, int index, Input *inputs, Error *error) {
    const SeriesFile *file = &set->items->files[index];
    inputs[set->items->input].path = file->path;
    for (const Series *other = set->items + 1; other < set->items + set->count; other++)
        TRY(find_partner(other, file, &inputs[other->input].path, error));
    return OVR_OK;
}
