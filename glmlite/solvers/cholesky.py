"""R from cross-products, where a condition estimate shows that nothing printed is lost."""

import numpy as np
from scipy.linalg import lapack

from glmlite.arrays import LEAST_SQUARE, Floats
from glmlite.solvers.triangle import invert_triangle

# Cross-products lose about one digit in sixteen for each power of ten in variance inflation.
MOST_INFLATION = 1e7
# A pivot this small beside its column's sum of squares may be an exact dependency.
VANISHING_PIVOT = 1e-11


def cholesky_triangle(gram: Floats) -> Floats | None:
    """The R with R'R = `gram`, or None if it cannot be trusted."""
    triangle = tentative_triangle(gram)
    return None if triangle is None or trusted_inverse(triangle) is None else triangle


def tentative_triangle(gram: Floats) -> Floats | None:
    """The R with R'R = `gram`, if there is one. `trusted_inverse` says whether it will do.

    A column of X that seems to depend on earlier ones gets a row of zeros, for the caller to
    confirm against the data.
    """
    squares = gram.diagonal()
    if not (((squares > LEAST_SQUARE) & (squares < np.inf)) | (squares == 0)).all():
        return None
    triangle, failed = lapack.dpotrf(gram.T)
    if failed or (triangle.diagonal() ** 2 <= VANISHING_PIVOT * squares).any():
        triangle = _skipping_dependent(gram)
        if not triangle[-1, -1]:
            return None
    return np.asarray(triangle)


def trusted_inverse(triangle: Floats, most_inflation: float = MOST_INFLATION) -> Floats | None:
    """The inverse of R's independent columns, or None if cross-products lost too many digits."""
    squares = np.einsum("ij,ij->j", triangle, triangle)
    independent = np.flatnonzero(triangle.diagonal())
    whole = len(independent) == len(triangle)
    inverse = invert_triangle(triangle if whole else triangle[np.ix_(independent, independent)])
    inflation = np.einsum("ij,ij->i", inverse, inverse) * squares[independent]
    return inverse if inflation.max() <= most_inflation else None


def _skipping_dependent(gram: Floats, panel: int = 64) -> Floats:
    triangle = np.zeros_like(gram)
    for start in range(0, len(gram), panel):
        rows = slice(start, start + panel)
        rest = gram[rows, start:] - triangle[:start, rows].T @ triangle[:start, start:]
        for index, row in enumerate(range(start, start + len(rest))):
            done = triangle[start:row, row:]
            remainder = rest[index, index:] - done[:, 0] @ done
            if remainder[0] > VANISHING_PIVOT * gram[row, row]:
                triangle[row, row:] = remainder / np.sqrt(remainder[0])
    return triangle
