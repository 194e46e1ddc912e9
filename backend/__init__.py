"""Where the memory and the model meet: suggesting, the server and the command line."""

__version__ = "0.1.0"
