#include "tools/ovcheck/diff/spill.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Status failure(Error *error) {
    return IO_FAILURE(error, "cannot keep tensors in a temporary file (see TMPDIR): %s",
                      strerror(errno));
}

static Status open_file(Spill *spill, Error *error) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/ovcheck-XXXXXX", folder && *folder ? folder : "/tmp");
    const int descriptor = mkstemp(path);
    if (descriptor < 0)
        return failure(error);
    unlink(path);
    spill->file = fdopen(descriptor, "w+b");
    if (spill->file)
        return OVR_OK;
    close(descriptor);
    return failure(error);
}

static Status append(Spill *spill, const void *bytes, size_t size, Error *error) {
    if (size && fwrite(bytes, 1, size, spill->file) != size)
        return failure(error);
    spill->size += (int64_t)size;
    return OVR_OK;
}

Status spill_put(Spill *spill, const Tensor *tensor, Spilled *spilled, Error *error) {
    if (!spill->file)
        TRY(open_file(spill, error));
    if (fseeko(spill->file, spill->size, SEEK_SET) != 0)
        return failure(error);
    *spilled = (Spilled){tensor->type, tensor->shape, spill->size};
    TRY(append(spill, tensor->data, tensor_bytes(tensor), error));
    const ovr_string *strings = tensor->type == OVR_STRING ? tensor->data : NULL;
    for (int64_t i = 0; strings && i < tensor_count(tensor); i++)
        TRY(append(spill, strings[i].bytes, strings[i].size, error));
    return OVR_OK;
}

static Status take(const Spill *spill, size_t size, Arena *arena, void **bytes, Error *error) {
    *bytes = arena_alloc(arena, (int64_t)size, 1);
    REQUIRE_MEMORY(*bytes, error);
    return fread(*bytes, 1, size, spill->file) == size ? OVR_OK : failure(error);
}

Status spill_get(const Spill *spill, const Spilled *spilled, Arena *arena, Tensor *tensor,
                 Error *error) {
    if (fseeko(spill->file, spilled->offset, SEEK_SET) != 0)
        return failure(error);
    *tensor = (Tensor){spilled->type, spilled->shape};
    TRY(take(spill, tensor_bytes(tensor), arena, &tensor->data, error));
    ovr_string *strings = tensor->type == OVR_STRING ? tensor->data : NULL;
    for (int64_t i = 0; strings && i < tensor_count(tensor); i++) {
        void *bytes;
        TRY(take(spill, strings[i].size, arena, &bytes, error));
        strings[i].bytes = bytes;
    }
    return OVR_OK;
}

void spill_close(Spill *spill) {
    if (spill->file)
        fclose(spill->file);
    *spill = (Spill){0};
}
