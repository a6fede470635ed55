"""A table of text cells: the one set of cleaning and typing rules for text files and sheets."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from glmlite.errors import DataError
from glmlite.frame.reading.database import Connection, connect, literal, literals
from glmlite.frame.reading.layout import BLANKS, HEAD_ROWS, ROW_NAMES, Rows, find_layout
from glmlite.frame.reading.options import Options
from glmlite.frame.reading.sources import Kind, Source

_TRUE = literals(["T", "TRUE", "True", "true"])
_FALSE = literals(["F", "FALSE", "False", "false"])
_SIGN = r"[-+\x{2212}(]?"
# A number that needs an option or an edit before it can be read: 1,5 or 1'234 or 12% or ($5).
_DRESSED_NUMBER = (
    rf"{_SIGN}\p{{Sc}}?\pZ?{_SIGN}"
    r"(\d+|\d{1,3}([,.'\x{2019}\pZ]\d{3})+|\d{1,2}(,\d\d)+,\d{3})?([.,]\d+)?([eE][-+]?\d+)?"
    r"\pZ?[%\p{Sc}]?[-)]?"
)


class CellSource(Source):
    """Rows of text cells, held in memory."""

    streamable = False

    def __init__(self, path: Path, rows: Rows, options: Options) -> None:
        self.path, self.options = path, options
        self.layout = find_layout(path, rows[: HEAD_ROWS + (options.skip or 0)], options)
        self.fields = self.layout.fields
        self.rows = rows[self.layout.rows_above :]
        self.cells = max(self.layout.width, *map(len, self.rows))

    def scan(self, connection: Connection) -> str:
        """SQL for the data rows as text columns r0, r1, ...; a cell beyond a row's end is NULL."""
        padded = [[*row, *[None] * (self.cells - len(row))] for row in self.rows]
        names = [f"r{i}" for i in range(self.cells)]
        connection.register("cells", pd.DataFrame(padded, columns=names, dtype=object))
        return f"(SELECT {', '.join(f'{name}::VARCHAR AS {name}' for name in names)} FROM cells)"

    def relation(self, connection: Connection) -> str:
        cells = [f"r{i}" for i in range(self.cells)]
        named = set(self.fields.values())
        unnamed = [cell for i, cell in enumerate(cells) if i not in named]

        def any_text(among: list[str]) -> str:
            return (
                f"trim(concat('', {', '.join(among)}), {literal(BLANKS)}) <> ''"
                if among
                else "false"
            )

        def refuse(amount: str) -> str:
            shown = f"left(concat_ws(', ', {', '.join(cells)}), 80)"
            problem = f"has {amount} cells than the header. If it is a note, delete it."
            return f"error('row ' || n || ' (' || {shown} || ') {problem}')"

        # A first cell that starts with a visible character spares the slow test for a blank row.
        return f"""(
            SELECT n, {", ".join(f"r{i} AS f{i}" for i in named)} FROM (
                SELECT *, row_number() OVER () AS n FROM {self.scan(connection)}
                WHERE CASE WHEN ascii(r0) BETWEEN 33 AND 126 THEN true ELSE {any_text(cells)} END
            ) WHERE CASE
                WHEN r{self.layout.width - 1} IS NULL THEN {refuse("fewer")}
                WHEN {any_text(unnamed)} THEN {refuse("more")}
                ELSE true END
        )"""

    def value(self, name: str, kind: Kind) -> str:
        cell = self._cleaned(super().value(name, kind))
        if kind == "logical":
            return f"{cell} IN {_TRUE}"
        return self._numeral(cell) if kind in ("integer", "number") else cell

    def _cleaned(self, raw: str) -> str:
        """SQL for a cell without the blanks round it; NULL if it is missing."""
        # trim() is slow, and few cells need it.
        spaced = " OR ".join(f"contains({raw}, {literal(blank)})" for blank in BLANKS)
        cell = f"CASE WHEN {spaced} THEN trim({raw}, {literal(BLANKS)}) ELSE {raw} END"
        return f"CASE WHEN {cell} NOT IN {literals(self.options.missing)} THEN {cell} END"

    def _numeral(self, cell: str) -> str:
        """SQL for a cell in the notation that DuckDB casts; NULL if it breaks the file's own."""
        decimal, thousands = self.options.decimal, self.options.thousands
        if thousands:
            mark = r"\pZ" if thousands == " " else re.escape(thousands)
            grouped = literal(rf"\D?\d{{1,3}}({mark}\d{{3}})+({re.escape(decimal)}\d*)?")
            cell = (
                f"CASE WHEN regexp_full_match({cell}, {grouped}) "
                f"THEN regexp_replace({cell}, {literal(mark)}, '', 'g') ELSE {cell} END"
            )
        if decimal == ",":
            cell = f"translate({cell}, ',.', '.,')"
        # DuckDB would take the code 1_2 for twelve.
        return f"CASE WHEN NOT contains({cell}, '_') THEN replace({cell}, '\u2212', '-') END"

    def _examined(self, connection: Connection, names: Sequence[str]) -> str:
        """SQL for these columns stacked into one, so that each test of a cell is planned once."""
        raw = ", ".join(f"f{self.fields[name]}" for name in names)
        return f"""(
            SELECT *, CASE WHEN number IS NULL THEN regexp_matches(cell, '\\d')
                AND regexp_full_match(cell, {literal(_DRESSED_NUMBER)}) ELSE false END AS dressed
            FROM (SELECT *, TRY_CAST(numeral AS DOUBLE) AS number
            FROM (SELECT *, {self._numeral("cell")} AS numeral
            FROM (SELECT n, place, {self._cleaned("raw")} AS cell
            FROM (SELECT n, unnest(range({len(names)})) AS place, unnest([{raw}]) AS raw
            FROM {self.relation(connection)}))))
        )"""

    def kinds(self, names: Sequence[str]) -> list[Kind]:
        # DuckDB's own typing would make a column of numbers text for one stray word, in silence.
        whole = """CASE WHEN contains(numeral, '.') THEN false
            ELSE abs(number) < 9e18 AND NOT contains(lower(cell), 'e') END"""
        tests = (whole, "dressed", f"cell IN {_TRUE}", f"cell IN {_FALSE}", "strlen(cell) = 1")
        counts = ", ".join(f"count(CASE WHEN {test} THEN 1 END)" for test in tests)
        with connect(self.path) as connection:
            tallies = connection.execute(
                f"""SELECT count(cell), count(number), {counts}
                FROM {self._examined(connection, names)} GROUP BY place ORDER BY place"""
            ).fetchall()
            return [
                self._kind(connection, name, *tally)
                for name, tally in zip(names, tallies, strict=True)
            ]

    def _kind(self, connection: Connection, name: str, *tally: int) -> Kind:
        present, numbers, whole, dressed, true, false, letters = tally
        if not present:
            return "empty"
        if numbers == present:
            return "integer" if whole == present else "number"
        if true + false == present:
            # A column of nothing but F is likelier to mean female than false.
            return "text" if letters == present and not (true and false) else "logical"
        if numbers + dressed and name != ROW_NAMES:
            self._refuse_if_numeric(connection, name, numbers + dressed, present)
        return "text"

    def _refuse_if_numeric(
        self, connection: Connection, name: str, numeric: int, present: int
    ) -> None:
        """Refuse numbers mixed with words, unless it is a column of labels with a few numerals."""
        # Exact counts of distinct cells would hold a streamed column in memory.
        ((row, value, is_dressed, words, numerals),) = connection.execute(
            f"""SELECT min(n) FILTER (stray), arg_min(cell, n) FILTER (stray),
                arg_min(dressed, n) FILTER (stray),
                approx_count_distinct(cell) FILTER (stray AND NOT dressed),
                approx_count_distinct(cell) FILTER (dressed OR NOT stray)
            FROM (SELECT *, cell IS NOT NULL AND number IS NULL AS stray
                FROM {self._examined(connection, [name])})"""
        ).fetchall()
        if 2 * numeric < present and words > numerals:
            return
        advice = self._notation(value) if is_dressed else _missing_advice(value)
        raise DataError(
            f"Column {name!r} of {self.path} holds numbers, but row {row} has {value!r:.60}. "
            f"{advice}, or text=[{name!r}] to read the column as text."
        )

    def _notation(self, value: str) -> str:
        """The option that would make a number of `value`."""
        marks = list(dict.fromkeys(re.findall(r"(?<=\d)[,.'\s](?=\d)|^[,.]", value)))
        if not marks or re.search(r"[^-+\u2212\d,.'\seE]|-$", value):
            return "Save the column as plain numbers without symbols"
        first, last = (" " if mark.isspace() else mark for mark in (marks[0], marks[-1]))
        if first != last:
            return f"Pass decimal={last!r}, thousands={first!r}"
        grouped = re.fullmatch(r"\D?[1-9]\d{0,2}(\D\d{3})+", value)
        readings = [f"decimal={first!r} if that is a decimal mark"] * (first in ",.")
        readings += [f"thousands={first!r} if it groups digits"] * bool(grouped)
        return f"Pass {', '.join(readings)}" if readings else _missing_advice(value)


def _missing_advice(value: str) -> str:
    return f"Correct it or delete its row, pass na_values=[{value!r:.60}] if it means missing"
