"""An exception for each status of the library."""


class Error(RuntimeError):
    """The base of ovrun's exceptions. The message names the file, layer or input at fault."""

    __module__ = "ovrun"


class InvalidError(Error, ValueError):
    """A malformed model, input or argument."""

    __module__ = "ovrun"


class UnsupportedError(Error, NotImplementedError):
    """Well formed, but beyond what ovrun implements or past a stated limit."""

    __module__ = "ovrun"


class OutOfMemoryError(Error, MemoryError):
    """The library could not allocate what it needed."""

    __module__ = "ovrun"


class FileError(Error, OSError):
    """A file could not be read."""

    __module__ = "ovrun"
