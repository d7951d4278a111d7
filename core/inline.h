// For a function that constant arguments turn into a specialised loop.
#pragma once

#define ALWAYS_INLINE static inline __attribute__((always_inline))
