"""R syntax to a tree, and the tree to ordered terms."""

from glmlite.formula.deparsing import deparse, deparse_lines, number_text, quote_name
from glmlite.formula.parser import parse
from glmlite.formula.terms import Terms, model_terms, update_formula
from glmlite.formula.tree import (
    Call,
    Chain,
    Constant,
    Name,
    Node,
    Number,
    Text,
    fold,
    free_names,
    sides,
)

__all__ = [
    "Call",
    "Chain",
    "Constant",
    "Name",
    "Node",
    "Number",
    "Terms",
    "Text",
    "deparse",
    "deparse_lines",
    "fold",
    "free_names",
    "model_terms",
    "number_text",
    "parse",
    "quote_name",
    "sides",
    "update_formula",
]
