"""The library's failures as exceptions, and its notes as warnings."""


class Error(Exception):
    """Any failure of the library, with its message."""


class ArgumentError(Error, ValueError):
    """An option is out of range, or does not apply."""


class InputError(Error, ValueError):
    """Data is malformed, damaged, or does not suit the task."""


class SystemCallError(Error, OSError):
    """A file, thread or device operation failed."""


class MissingFileError(SystemCallError, FileNotFoundError):
    """A file or its folder does not exist."""


class OutOfMemoryError(Error, MemoryError):
    """The work does not fit in memory."""


class DivergedError(Error, ArithmeticError):
    """Training produced values that are not finite."""


class Note(UserWarning):
    """Something that is no error but that a user should know, such as skipped lines."""
