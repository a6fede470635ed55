"""Contrasts, factor coding and the design matrix in row blocks."""

from glmlite.design.block import Block
from glmlite.design.coding import Contrasts, Term
from glmlite.design.design import Design
from glmlite.design.rows import Rows

__all__ = ["Block", "Contrasts", "Design", "Rows", "Term"]
