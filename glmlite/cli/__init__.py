"""The `glmlite` command."""

import io
import sys
import warnings
from collections.abc import Sequence

from glmlite.cli.arguments import as_flags, parse_arguments
from glmlite.cli.fitting import run_fit
from glmlite.errors import GlmliteError


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and give its exit status."""
    args = parse_arguments(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # whose encoding may lack a level's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _tell("warning", message)
            if args.command == "fit":
                run_fit(args)
            else:
                from glmlite.examples import run_demo

                run_demo(args.plots)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 141
    except (GlmliteError, OSError, MemoryError) as error:
        _tell("error", str(error) or "There is not enough memory.")
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _tell(kind: str, message: object) -> None:
    print(f"glmlite: {kind}: {as_flags(' '.join(str(message).splitlines()))}", file=sys.stderr)
