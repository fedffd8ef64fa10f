"""One family of errors. Each message gives the bad value, its place and the way out."""


class WsdError(Exception):
    """A mistake that the user can put right. The command line prints it without a traceback."""


class InputError(WsdError):
    """A text collection, corpus or vector file that cannot be read as asked."""


class ModelError(WsdError):
    """A model folder that is missing, damaged or of another format."""
