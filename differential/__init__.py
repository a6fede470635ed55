"""A differential test: random models, fitted by glmlite and by R. Run `python -m differential`."""
