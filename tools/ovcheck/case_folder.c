#include "tools/ovcheck/case_folder.h"

#include "tools/common/files.h"
#include "tools/common/folders.h"
#include "tools/common/inputs.h"
#include "tools/common/npy.h"

#include <dirent.h>
#include <string.h>

static bool is_numbered(const char *name, const char *prefix, const char *suffix) {
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return false;
    const char *number = name + strlen(prefix);
    const size_t digits = strspn(number, "0123456789");
    return digits > 0 && strcmp(number + digits, suffix) == 0;
}

int count_numbered(const char *folder, const char *prefix, const char *suffix) {
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += is_numbered(entry->d_name, prefix, suffix);
    closedir(listing);
    return count;
}

// ---- Finding cases ----

Status cases_find(const char *root, Arena *arena, TextList *folders, Error *error) {
    const int before = folders->count;
    TextList paths;
    TRY(folder_list(root, arena, &paths, error));
    for (int i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        const int length = folder_length(path);
        if (is_folder(path))
            return IO_FAILURE(error, "cannot list the folder %s", path);
        if (strcmp(path + length, "model.xml") == 0)
            TRY(text_list_add(folders, arena_strndup(arena, path, max_i64(length - 1, 1)), arena,
                              error));
    }
    REQUIRE(folders->count > before, error, "there is no model.xml in or under %s", root);
    return OVR_OK;
}

Status case_add_reads(const char *folder, Footprint *footprint, Error *error) {
    TextList paths;
    TRY(folder_list(folder, footprint->arena, &paths, error));
    for (int i = 0; i < paths.count; i++) {
        const char *name = paths.items[i] + folder_length(paths.items[i]);
        if (!strcmp(name, "model.xml") || !strcmp(name, "model.bin") ||
            !strcmp(name, "rules.json") || has_extension(name, ".npy"))
            footprint_read(footprint, paths.items[i]);
    }
    return OVR_OK;
}

// ---- Reading ----

Status case_open(Case *opened, const char *folder, const char *model_path, int step_count,
                 Error *error) {
    opened->folder = folder;
    opened->has_step_folders = step_count > 0;
    opened->step_count = (int)max_i64(step_count, 1);
    TRY(ovr_model_read(model_path, NULL, &opened->model, error));
    const int output_count = ovr_model_output_count(opened->model);
    opened->inputs = ARENA_NEW(&opened->arena, Tensors, opened->step_count);
    opened->outputs = ARENA_NEW(&opened->arena, Tensors, opened->step_count);
    opened->rules = ARENA_NEW(&opened->arena, Rule, output_count);
    REQUIRE_MEMORY(opened->inputs && opened->outputs && opened->rules, error);
    for (int i = 0; i < output_count; i++)
        opened->rules[i] = DEFAULT_RULE;
    return OVR_OK;
}

void case_close(Case *opened) {
    model_release(opened->model);
    arena_free(&opened->arena);
    *opened = (Case){0};
}

const char *case_step_folder(Case *opened, int step) {
    char name[32];
    snprintf(name, sizeof name, "step_%d", step);
    return opened->has_step_folders ? path_join(&opened->arena, opened->folder, name)
                                    : opened->folder;
}

Status numbered_path(char path[PATH_MAX], const char *folder, const char *prefix, int number,
                     Error *error) {
    REQUIRE(snprintf(path, PATH_MAX, "%s/%s%d.npy", folder, prefix, number) < PATH_MAX, error,
            "the path %s is too long", folder);
    return OVR_OK;
}

static Status read_tensors(Case *opened, int step, bool are_inputs, Error *error) {
    const char *folder = case_step_folder(opened, step);
    const char *prefix = are_inputs ? "input_" : "output_";
    REQUIRE_MEMORY(folder, error);
    REQUIRE(file_exists(folder), error, "%s is missing", folder);
    const int count = count_numbered(folder, prefix, ".npy");
    const int due = (are_inputs ? ovr_model_input_count : ovr_model_output_count)(opened->model);
    REQUIRE(count == due || (count == 0 && !are_inputs), error,
            "%s has %d %sN.npy file%s, but the model needs %d", folder, count, prefix,
            plural(count), due);
    Tensors *tensors = are_inputs ? &opened->inputs[step] : &opened->outputs[step];
    *tensors = (Tensors){ARENA_NEW(&opened->arena, Tensor, count), count};
    REQUIRE_MEMORY(tensors->items, error);
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        TRY(numbered_path(path, folder, prefix, i, error));
        TRY(npy_read(path, &opened->arena, &tensors->items[i], error));
        const ovr_port port = ovr_model_input(opened->model, i);
        const Status status =
            are_inputs ? tensor_adapt(&port, &tensors->items[i], &opened->arena, error) : OVR_OK;
        if (status != OVR_OK) {
            error_prefix(error, "%s", path);
            return status;
        }
    }
    return OVR_OK;
}

Status case_read_inputs(Case *opened, const char *folder, Error *error) {
    const char *model_path = path_join(&opened->arena, folder, "model.xml");
    REQUIRE_MEMORY(model_path, error);
    TRY(case_open(opened, folder, model_path, count_numbered(folder, "step_", ""), error));
    for (int step = 0; step < opened->step_count; step++)
        TRY(read_tensors(opened, step, true, error));
    return OVR_OK;
}

Status case_read_outputs(Case *opened, Error *error) {
    for (int step = 0; step < opened->step_count; step++)
        TRY(read_tensors(opened, step, false, error));
    const char *path = path_join(&opened->arena, opened->folder, "rules.json");
    REQUIRE_MEMORY(path, error);
    if (!file_exists(path))
        return OVR_OK;
    return rules_read(path, opened->rules, ovr_model_output_count(opened->model), error);
}

Status tensors_write(const char *folder, const char *prefix, Tensors tensors, Error *error) {
    for (int i = 0; i < tensors.count; i++) {
        char path[PATH_MAX];
        TRY(numbered_path(path, folder, prefix, i, error));
        TRY(npy_write(path, &tensors.items[i], error));
    }
    return OVR_OK;
}
