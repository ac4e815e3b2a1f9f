class Error(Exception):
    """A refusal, in the words in which the command line prints it."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return str(self).splitlines()


def refusal(message: str, help: str) -> Error:
    return Error(f"error: {message}\nhelp: {help}")
