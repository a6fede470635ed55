"""nlme's order of work: drop the rows first, and then learn bases and summaries from the rest."""

from dataclasses import replace

from glmlite.arrays import Ints
from glmlite.formula import Call, Node, deparse
from glmlite.frame import coercion as co
from glmlite.frame.data import Data
from glmlite.frame.evaluator import Evaluator, Memory, Result, builtin_name
from glmlite.frame.functions import summaries
from glmlite.frame.model_frame import ModelFrame

_LEARNERS = {"poly", "ns", "bs", "scale", "center", *summaries.TABLE}


def learned_from_kept_rows(frame: ModelFrame) -> ModelFrame:
    """The frame, with `poly`, `ns`, `mean` and the like seeing only the rows that it kept."""
    if frame.n == frame.n_data:
        return frame
    calls = [
        deparse(node)
        for node, _ in frame.memory.states
        if isinstance(node, Call) and builtin_name(node.function) in _LEARNERS
    ]
    terms = frame.terms
    nodes = {
        label: node
        for label, node in terms.variables.items()
        if label not in terms.offsets and any(call in label for call in calls)
    }
    if not nodes:
        return frame
    frame = frame.whole
    assert frame.positions is not None
    frame.data.prepare(nodes.values())
    evaluator = _OnRows(frame.data, frame.n_data, frame.positions)
    values = {label: co.as_variable(evaluator.evaluate(node)) for label, node in nodes.items()}
    old, new = frame.memory, evaluator.memory
    memory = Memory(old.states | new.states, old.constants | new.constants, old.prototypes)
    return replace(frame, values=frame.values | values, memory=memory)


class _OnRows(Evaluator):
    def __init__(self, data: Data, n: int, rows: Ints) -> None:
        super().__init__(data)
        self.n, self._rows = n, rows

    def _variable(self, node: Node, name: str, member: str | None) -> Result:
        value, varies = super()._variable(node, name, member)
        return value[self._rows] if varies else value, varies
