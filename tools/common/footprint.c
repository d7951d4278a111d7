#include "tools/common/footprint.h"

#include "tools/common/files.h"
#include "tools/common/ports.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct FileUse {
    const char *path;
    const char *identity; // equal for the same file
    bool written;
    int order;
} FileUse;

// A file that exists is known by its inode, and one that does not by where it will be.
static const char *identify(Arena *arena, const char *path, bool *is_device) {
    struct stat file;
    char resolved[PATH_MAX];
    if (stat(path, &file) != 0) {
        path = path_resolve(path, resolved) ? resolved : path;
        if (stat(path, &file) != 0) // "new/../old" exists once its folder has been made
            return arena_strdup(arena, path);
    }
    *is_device = !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode);
    return arena_printf(arena, "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
}

static void add(Footprint *footprint, const char *path, bool written) {
    if (!path)
        return;
    bool is_device = false;
    const char *identity = identify(footprint->arena, path, &is_device);
    if (is_device) // such as /dev/null, which loses nothing
        return;
    FileUse *uses = arena_grow(footprint->arena, footprint->uses, footprint->count, sizeof *uses);
    if (!identity || !uses) {
        footprint->out_of_memory = true;
        return;
    }
    uses[footprint->count] = (FileUse){path, identity, written, footprint->count};
    footprint->uses = uses;
    footprint->count++;
}

void footprint_read(Footprint *footprint, const char *path) {
    add(footprint, path, false);
}

void footprint_write(Footprint *footprint, const char *path) {
    add(footprint, path, true);
}

void footprint_read_model(Footprint *footprint, const char *xml_path, const char *bin_path) {
    if (!bin_path)
        bin_path = with_extension(footprint->arena, xml_path, ".bin");
    footprint->out_of_memory |= !bin_path;
    footprint_read(footprint, xml_path);
    footprint_read(footprint, bin_path);
}

void footprint_read_inputs(Footprint *footprint, const ovr_model *model,
                           const TextList *arguments) {
    const Ports ports = input_ports(model);
    for (int i = 0; i < arguments->count; i++) {
        const char *path;
        split_port_argument(&ports, arguments->items[i], &path);
        footprint_read(footprint, path);
    }
}

static int by_file_with_reads_first(const void *left, const void *right) {
    const FileUse *a = left, *b = right;
    const int difference = strcmp(a->identity, b->identity);
    if (difference)
        return difference;
    return a->written != b->written ? a->written - b->written : a->order - b->order;
}

static Status refuse(const FileUse *use, const FileUse *earlier, Error *error) {
    const char *problem =
        earlier->written ? "would be written twice" : "is an input, and will not be overwritten";
    if (strcmp(use->path, earlier->path) == 0)
        return INVALID(error, "%s %s", use->path, problem);
    return INVALID(error, "%s leads to %s, which %s", use->path, earlier->path, problem);
}

Status footprint_check(Footprint *footprint, Error *error) {
    REQUIRE_MEMORY(!footprint->out_of_memory, error);
    FileUse *uses = footprint->uses;
    if (uses)
        qsort(uses, footprint->count, sizeof *uses, by_file_with_reads_first);
    for (int i = 1; uses && i < footprint->count; i++)
        if (uses[i].written && strcmp(uses[i].identity, uses[i - 1].identity) == 0)
            return refuse(&uses[i], &uses[i - 1], error);
    return OVR_OK;
}
