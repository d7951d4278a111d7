// Finding the files in a folder.
#pragma once

#include "tools/common/cli.h"

// Adds a path to a list that only this function has grown.
Status text_list_add(TextList *list, const char *text, Arena *arena, Error *error);

// Lists the files at any depth, each folder's entries in the order of their bytes. Every path
// starts with `root`. Links are followed, and hidden entries are left out. A subfolder that cannot
// be read is listed itself, so that the caller can report it.
Status folder_list(const char *root, Arena *arena, TextList *paths, Error *error);
