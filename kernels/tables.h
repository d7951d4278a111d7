// What to make of each X(result, name, parameters) in the lists that the build collects from the
// kernels' definitions.
#pragma once

// NOLINTNEXTLINE(bugprone-macro-parentheses): this is a declarator
#define KERNEL_MEMBER(result, name, parameters) result(*name) parameters;
#define KERNEL_DECLARATION(result, name, parameters) result KERNEL(name) parameters;
#define KERNEL_ENTRY(result, name, parameters) .name = KERNEL(name),
