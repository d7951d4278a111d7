#include "tools/common/files.h"

#include "core/integer.h"
#include "tools/common/interruption.h"

#include <errno.h>
#include <signal.h>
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
    interruption_watch(); // so that Ctrl-C does not leave it behind
    for (unsigned attempt = 0;; attempt++) {
        errno = ENAMETOOLONG;
        if (snprintf(file->temporary, PATH_MAX, "%.*s.ovrun-%d-%u.tmp", folder_length(file->path),
                     file->path, (int)getpid(), attempt) >= PATH_MAX)
            return NULL;
        FILE *stream = fopen(file->temporary, "wbxe");
        if (stream || errno != EEXIST)
            return stream;
    }
}

// A rename would replace it regardless.
static bool is_write_protected(const char *path, const struct stat *file) {
    return !(file->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(path, W_OK) != 0;
}

Status output_open(OutputFile *file, const char *path, Error *error) {
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    const bool regular = !exists || S_ISREG(old.st_mode);
    file->temporary[0] = '\0';
    signal(SIGXFSZ, SIG_IGN); // so that a limit on file size is an error like a full disk
    if (exists && regular && is_write_protected(path, &old))
        return IO_FAILURE(error, "cannot write %s: it is read-only", path);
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
    return mkdir(path, 0777) == 0 || (errno == EEXIST && is_folder(path));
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

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool path_resolve(const char *path, char resolved[PATH_MAX]) {
    if (realpath(path, resolved))
        return true;
    char next[PATH_MAX];
    bool fits = realpath(*path == '/' ? "/" : ".", resolved);
    for (int length; fits && *(path += strspn(path, "/")); path += length) {
        length = (int)strcspn(path, "/");
        const bool is_dots = length <= 2 && strncmp(path, "..", length) == 0;
        if (is_dots && length == 2)
            resolved[max_i64(folder_length(resolved) - 1, 1)] = '\0';
        if (is_dots)
            continue;
        fits = snprintf(next, PATH_MAX, "%s/%.*s", resolved[1] ? resolved : "", length, path) <
                   PATH_MAX &&
               (realpath(next, resolved) || copy_path(resolved, next));
    }
    return fits;
}

int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

int stem_length(const char *path) {
    const char *dot = strrchr(path + folder_length(path), '.');
    return (int)(dot ? (size_t)(dot - path) : strlen(path));
}

const char *path_join(Arena *arena, const char *folder, const char *name) {
    const size_t length = strlen(folder);
    return arena_printf(arena, "%s%s%s", folder, length && folder[length - 1] == '/' ? "" : "/",
                        name);
}

bool has_extension(const char *path, const char *extension) {
    return strcasecmp(path + stem_length(path), extension) == 0;
}

char *with_extension(Arena *arena, const char *path, const char *extension) {
    return arena_printf(arena, "%.*s%s", stem_length(path), path, extension);
}
