"""The `glmlite` command."""

import sys
import warnings
from collections.abc import Sequence

from glmlite.cli.arguments import as_flags, parser
from glmlite.cli.fitting import run_fit
from glmlite.errors import GlmliteError


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and give its exit status."""
    args = parser().parse_args(argv)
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
