"""A finished derivation, ready to print."""

from msgspec import Struct

from gradekit.maths.tree import Node
from gradekit.notes import Note


class Step(Struct, frozen=True):
    reason: Note
    formulas: tuple[Node, ...]


class Derivation(Struct, frozen=True):
    title: Note
    steps: tuple[Step, ...]
