// NumPy's .npy files, and .npz archives of them.
#pragma once

#include "core/tensor.h"

// Reads any format version, byte order and memory order into a dense tensor in the arena. Unicode
// and bytes arrays become string tensors. Errors name the file.
Status npy_read(const char *path, Arena *arena, Tensor *tensor, Error *error);
// The same for a file's contents, with errors that name nothing.
Status npy_decode(const char *bytes, size_t size, Arena *arena, Tensor *tensor, Error *error);
bool npy_has_magic(const char *bytes, size_t size);

// The type that a tensor is written as: its own if NumPy has it, else f32, i8 or u8, which hold its
// values exactly.
ElementType npy_stored_type(ElementType type);
// Strings are written as a unicode array, or as a bytes array if any is not UTF-8.
Status npy_write(const char *path, const Tensor *tensor, Error *error);
// np.load gives each tensor under its name.
Status npz_write(const char *path, const char *const *names, const Tensor *tensors, int count,
                 Error *error);

// The letter of a type in a dtype such as "<f4", or 0 if NumPy lacks the type.
char npy_kind(ElementType type);
