#include "tools/common/folders.h"

#include <errno.h>
#include <fts.h>
#include <string.h>

Status text_list_add(TextList *list, const char *text, Arena *arena, Error *error) {
    list->items = text ? arena_grow(arena, list->items, list->count, sizeof text) : NULL;
    REQUIRE_MEMORY(list->items, error);
    list->items[list->count++] = text;
    return OVR_OK;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static Status cannot_list(const char *root, int cause, Error *error) {
    return IO_FAILURE(error, "cannot list the folder %s: %s", root, strerror(cause));
}

static Status collect(FTS *walk, const char *root, Arena *arena, TextList *paths, Error *error) {
    for (FTSENT *entry; (errno = 0, entry = fts_read(walk));) {
        const int kind = entry->fts_info;
        // The last is a link back to a folder on the way here.
        const bool is_readable_folder = kind == FTS_D || kind == FTS_DP || kind == FTS_DC;
        if (entry->fts_level == FTS_ROOTLEVEL && !is_readable_folder)
            return cannot_list(root, entry->fts_errno ? entry->fts_errno : ENOTDIR, error);
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (!is_readable_folder)
            TRY(text_list_add(paths, arena_strdup(arena, entry->fts_path), arena, error));
    }
    return errno ? cannot_list(root, errno, error) : OVR_OK;
}

Status folder_list(const char *root, Arena *arena, TextList *paths, Error *error) {
    *paths = (TextList){0};
    FTS *walk = fts_open((char *[]){(char *)root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        return cannot_list(root, errno, error);
    const Status status = collect(walk, root, arena, paths, error);
    fts_close(walk);
    return status;
}
