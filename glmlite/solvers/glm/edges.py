"""The ends of the range of means, and of the linear predictor, and how near a fit is to them."""

from math import inf

import numpy as np

from glmlite.arrays import Floats
from glmlite.design import Block, Rows
from glmlite.families import Family

Edges = list[tuple[float, int]]


def edges_of(family: Family) -> Edges:
    """Each finite end of the linear predictor's range, with the sign of the way inwards."""
    with np.errstate(all="ignore"):
        low, high = np.sort(family.link.link(np.array(family.mean_range, dtype=float)))
    if family.mean_range[0] == -inf:  # any mean will do, so only the link sets a limit
        low, high = -inf, inf
    ends = (max(family.link.lowest_eta, low), 1), (high, -1)
    return [(float(end), way) for end, way in ends if abs(end) < 1e15]


def room_range(rows: Rows, edges: Edges, beta: Floats) -> tuple[float, float]:
    """The least and the most room between a linear predictor and an edge."""

    def extremes(block: Block) -> Floats:
        room = room_at(block.linear_predictor(beta), edges)
        return np.array([-room.min(), room.max()])

    least, most = rows.reduce(extremes, np.maximum)
    return -least, most


def room_at(eta: Floats, edges: Edges) -> Floats:
    """How far each linear predictor is inside each edge, one edge to a row."""
    return np.array([way * (eta - end) for end, way in edges]).reshape(-1, len(eta))


def distance_to_edge(family: Family, mu: Floats) -> Floats:
    """How far each mean is from the nearer end of its range."""
    low, high = family.mean_range
    return np.asarray(np.minimum(mu - low, high - mu))


def edge_side(family: Family, y: Floats) -> Floats:
    """-1 where y is at the bottom of the range of means, 1 at the top, and 0 between."""
    low, high = family.mean_range
    return np.asarray((y == high).astype(float) - (y == low))
