"""Data in: columns, the function table, evaluation and missing rows."""

from glmlite.frame.building import model_frame
from glmlite.frame.caller import caller_name
from glmlite.frame.data import Data
from glmlite.frame.evaluator import Evaluator
from glmlite.frame.model_frame import ModelFrame, is_chunked
from glmlite.frame.values import Factor, Matrix, Variable

__all__ = [
    "Data",
    "Evaluator",
    "Factor",
    "Matrix",
    "ModelFrame",
    "Variable",
    "caller_name",
    "is_chunked",
    "model_frame",
]
