"""The textbook test for separation: one dense linear programme on R's model matrix."""

import numpy as np
from scipy.optimize import linprog

from differential.case import Record


def is_separated(r: Record) -> bool:
    """Whether some direction moves rows only the way they pull, and moves at least one."""
    pull = r.numbers("referee.pull")
    if not r["referee.basis"].strip():
        return False
    basis = r.numbers("referee.basis").reshape(-1, len(pull)).T
    moves, still = (basis * pull[:, None])[pull != 0], basis[pull == 0]
    zeros = np.zeros(len(moves)), np.zeros(len(still))
    result = linprog(-moves.sum(axis=0), -moves, zeros[0], still, zeros[1], bounds=(-1, 1))
    return bool(result.success and -result.fun > 1e-3)
