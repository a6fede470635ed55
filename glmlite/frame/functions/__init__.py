"""The functions that a formula can call. There are no others, so no formula runs other code."""

from glmlite.frame.functions import bases, elementwise, factors, summaries, text, vectors

TABLE = (
    elementwise.TABLE
    | summaries.TABLE
    | vectors.TABLE
    | vectors.POSITIONAL
    | factors.TABLE
    | text.TABLE
    | bases.TABLE
)
