// Paths, and writing files so that a failure leaves no half file and destroys no old one.
#pragma once

#include "core/memory.h"

#include <limits.h>
#include <stdio.h>

// No PNG or zip file inflates to more times its size.
enum { BEST_DEFLATE_RATIO = 1032 };

typedef struct OutputFile {
    FILE *stream;
    char path[PATH_MAX];
    char temporary[PATH_MAX]; // empty for a device or pipe, which is written directly
} OutputFile;

// From here on, the program outlasts a first Ctrl-C: see interruption.h.
Status output_open(OutputFile *file, const char *path, Error *error);
// Gives the file its name if `status` is OVR_OK and every write succeeded, so writes need no checks
// of their own. Otherwise removes it. Returns the outcome.
Status output_close(OutputFile *file, Status status, Error *error);
Status file_write(const char *path, const void *data, size_t size, Error *error);

// Makes a folder and its parents, where they do not exist yet.
Status folder_create(const char *path, Error *error);
bool file_exists(const char *path);
bool is_folder(const char *path);
// Whether both paths lead to one existing file, through any links.
bool same_file(const char *a, const char *b);
// `extension` includes its dot, and matches in any letter case.
bool has_extension(const char *path, const char *extension);
// The absolute path without links or dots, as it will be once any missing folders have been made.
// False if it is too long, or the current folder is gone.
bool path_resolve(const char *path, char resolved[PATH_MAX]);
// The length of the part before the last component, with its slash.
int folder_length(const char *path);
// The length of the part before the last component's extension.
int stem_length(const char *path);
// NULL if memory runs out.
const char *path_join(Arena *arena, const char *folder, const char *name);
// The path with another extension, such as a model's .bin; NULL if memory runs out.
char *with_extension(Arena *arena, const char *path, const char *extension);
