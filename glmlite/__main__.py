"""`python -m glmlite`."""

from glmlite.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
