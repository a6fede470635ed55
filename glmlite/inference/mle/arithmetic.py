"""An expression of plain arithmetic as a list of NumPy calls, to be run many times.

The calls broadcast, so parameters given as columns evaluate it at many points at once.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from glmlite.arrays import Floats
from glmlite.formula import Call, Chain, Name, Node, Number
from glmlite.formula.tree import postorder
from glmlite.frame import coercion as co
from glmlite.frame.evaluator import builtin_name
from glmlite.frame.functions.elementwise import ARITHMETIC, MATHS
from glmlite.frame.values import Logical, Value

# Push a parameter or some numbers, apply a function to the top, or fold a chain of operators.
_Step = str | Floats | Callable[[Floats], Floats] | list[Callable[[Floats, Floats], Floats]]


@dataclass(frozen=True, eq=False)
class Arithmetic:
    """The steps of a stack machine."""

    steps: list[_Step]

    @classmethod
    def of(
        cls, root: Node, known: Mapping[str, Value], own: Collection[str]
    ) -> "Arithmetic | None":
        """The expression's steps; None if it has a comparison, say, or an `own` function."""
        steps: list[_Step] = []
        for node, count in postorder(root):
            if isinstance(node, Name) and node.name not in known:
                steps.append(node.name)
            elif isinstance(node, Name) and isinstance(known[node.name], np.ndarray | Logical):
                steps.append(co.numbers(known[node.name]))
            elif isinstance(node, Number):
                steps.append(np.array([node.value], dtype=float))
            elif isinstance(node, Chain) and ARITHMETIC.keys() >= set(node.operators):
                steps.append([ARITHMETIC[operator] for operator in node.operators])
            elif not (isinstance(node, Call) and count == 1) or node.function in own:
                return None
            elif (name := builtin_name(node.function)) in MATHS:
                steps.append(MATHS[name])
            elif name not in ("(", "I"):
                return None
        return cls(steps)

    def __call__(self, parameters: Mapping[str, Floats]) -> Floats:
        stack: list[Floats] = []
        for step in self.steps:
            if isinstance(step, str):
                stack.append(parameters[step])
            elif isinstance(step, np.ndarray):
                stack.append(step)
            elif isinstance(step, list):
                result, *operands = stack[-len(step) - 1 :]
                for operator, operand in zip(step, operands, strict=True):
                    result = operator(result, operand)
                stack[-len(step) - 1 :] = [result]
            else:
                stack[-1] = step(stack[-1])
        return stack[0]
