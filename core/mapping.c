#include "core/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static Status map_descriptor(int descriptor, const char *path, Mapping *mapping, Error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return IO_FAILURE(error, "cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return IO_FAILURE(error, "cannot read %s: it is %s", path,
                          S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    if (status.st_size == 0)
        return OVR_OK;
    void *data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED && errno == ENOMEM) {
        error_format(error, "out of memory: cannot map the %jd bytes of %s",
                     (intmax_t)status.st_size, path);
        return OVR_NO_MEMORY;
    }
    if (data == MAP_FAILED)
        return IO_FAILURE(error, "cannot map %s: %s", path, strerror(errno));
    *mapping = (Mapping){data, status.st_size};
    return OVR_OK;
}

Status mapping_open(const char *path, Mapping *mapping, Error *error) {
    *mapping = (Mapping){0};
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return IO_FAILURE(error, "cannot open %s: %s", path, strerror(errno));
    const Status status = map_descriptor(descriptor, path, mapping, error);
    close(descriptor);
    return status;
}

void mapping_release(const Mapping *mapping, const void *start, size_t size) {
    const size_t offset = (uintptr_t)start - (uintptr_t)mapping->data;
    if (offset >= mapping->size || size > mapping->size - offset)
        return;
    const size_t lead = offset % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)start - lead, size + lead, MADV_DONTNEED);
}

void mapping_close(Mapping *mapping) {
    if (mapping->size)
        munmap((void *)mapping->data, mapping->size);
    *mapping = (Mapping){0};
}
