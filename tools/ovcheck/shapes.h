// ovcheck shapes: does f16 change any computed shape?
#pragma once

// argv[0] is "shapes". Returns the exit status.
int command_shapes(int argc, char **argv);
