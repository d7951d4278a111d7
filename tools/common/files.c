#include "tools/common/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static Status cannot_write(const char *path, Error *error) {
    return IO_FAILURE(error, "cannot write %s: %s", path, strerror(errno));
}

static bool copy_path(char to[PATH_MAX], const char *from) {
    errno = ENAMETOOLONG;
    return snprintf(to, PATH_MAX, "%s", from) < PATH_MAX;
}

// Beside the file, because a rename cannot cross file systems.
static FILE *open_temporary(OutputFile *file) {
    const char *slash = strrchr(file->path, '/');
    const int folder_length = slash ? (int)(slash + 1 - file->path) : 0;
    for (unsigned attempt = 0;; attempt++) {
        errno = ENAMETOOLONG;
        if (snprintf(file->temporary, PATH_MAX, "%.*s.ovrun-%d-%u.tmp", folder_length, file->path,
                     (int)getpid(), attempt) >= PATH_MAX)
            return NULL;
        FILE *stream = fopen(file->temporary, "wbxe");
        if (stream || errno != EEXIST)
            return stream;
    }
}

Status output_open(OutputFile *file, const char *path, Error *error) {
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    const bool regular = !exists || S_ISREG(old.st_mode);
    file->temporary[0] = '\0';
    // A link is followed, so that the rename replaces its target and not the link.
    if (exists && regular ? !realpath(path, file->path) : !copy_path(file->path, path))
        return cannot_write(path, error);
    file->stream = regular ? open_temporary(file) : fopen(path, "wbe");
    if (!file->stream)
        return cannot_write(path, error);
    if (exists && regular)
        fchmod(fileno(file->stream), old.st_mode & 0777);
    return OVR_OK;
}

Status output_close(OutputFile *file, Status status, Error *error) {
    const bool written = !ferror(file->stream);
    const bool closed = fclose(file->stream) == 0;
    const bool temporary = file->temporary[0] != '\0';
    if (status == OVR_OK &&
        (!written || !closed || (temporary && rename(file->temporary, file->path) != 0)))
        status = cannot_write(file->path, error);
    if (status != OVR_OK && temporary)
        unlink(file->temporary);
    return status;
}

Status file_write(const char *path, const void *data, size_t size, Error *error) {
    OutputFile file;
    TRY(output_open(&file, path, error));
    if (size)
        fwrite(data, 1, size, file.stream);
    return output_close(&file, OVR_OK, error);
}

static bool make_one_folder(const char *path) {
    struct stat old;
    if (mkdir(path, 0777) == 0)
        return true;
    return errno == EEXIST && stat(path, &old) == 0 && S_ISDIR(old.st_mode);
}

Status folder_create(const char *path, Error *error) {
    char partial[PATH_MAX];
    bool made = copy_path(partial, path);
    for (char *slash = partial; made && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        made = make_one_folder(partial);
        *slash = '/';
    }
    if (!made || !make_one_folder(partial))
        return IO_FAILURE(error, "cannot create the folder %s: %s", path, strerror(errno));
    return OVR_OK;
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

// Where the last component's extension starts, or the end of the path.
static const char *find_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : path + strlen(path);
}

bool has_extension(const char *path, const char *extension) {
    return strcasecmp(find_extension(path), extension) == 0;
}

char *with_extension(Arena *arena, const char *path, const char *extension) {
    return arena_printf(arena, "%.*s%s", (int)(find_extension(path) - path), path, extension);
}
