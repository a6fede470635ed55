"""The variables of whoever called glmlite. Their frame is looked at and never kept."""

from collections.abc import Iterator, Mapping

from glmlite.errors import user_frame

_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>")


def caller_scopes() -> Iterator[Mapping[str, object]]:
    """The caller's namespaces, innermost first."""
    frame = user_frame()[0]
    namespace = frame.f_globals
    yield frame.f_locals
    while frame.f_code.co_name in _COMPREHENSIONS and frame.f_back:
        frame = frame.f_back
        if frame.f_globals is namespace:
            yield frame.f_locals
    yield namespace


def caller_name(obj: object) -> str | None:
    """What the caller calls this very object. Names such as a notebook's `_3` do not count."""
    for scope in caller_scopes():
        for name, value in tuple(scope.items()):
            if value is obj and name[:1] not in "_.@":
                return name
    return None
