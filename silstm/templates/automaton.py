"""A template as a finite automaton, and the best path through it for a turn.

The search is Viterbi's, so it never backtracks: its work is linear in the turn's length.
"""

from dataclasses import dataclass, field

from silstm.templates.expressions import AnyOrder, Choice, Expression, Group, Literal, Reference
from silstm.templates.lattice import Edge, Filled, Lattice, OverworkedError
from silstm.templates.lists import Wildcard

# A path's cost, in fields that do not overflow into one another. The weightiest comes first.
_WILDCARD, _GUESS, _NAME = 1 << 60, 1 << 44, 1 << 20
# In guesses: a filler is likelier than a homophone, and a homophone than more text in a wildcard.
_FILLER, _HOMOPHONE, _WILD_CHARACTER = 1 * _GUESS, 2 * _GUESS, 3 * _GUESS


@dataclass(eq=False, slots=True)
class State:
    characters: dict[str, tuple["State", ...]] = field(default_factory=dict)
    lists: tuple[tuple[Reference, "State"], ...] = ()
    wildcards: tuple[tuple[Reference, "State"], ...] = ()
    is_final: bool = False


def _union(states: list[State]) -> State:
    union = State(is_final=any(state.is_final for state in states))
    for state in states:
        shared = {
            c: tuple(dict.fromkeys(union.characters[c] + state.characters[c]))
            for c in union.characters.keys() & state.characters.keys()
        }
        union.characters |= state.characters | shared
    union.lists = tuple(dict.fromkeys(arc for state in states for arc in state.lists))
    union.wildcards = tuple(dict.fromkeys(arc for state in states for arc in state.wildcards))
    return union


def build(expression: Expression, then: State | None = None) -> State:
    """The state from which the expression leads to `then`, or to the end."""
    state = then or State(is_final=True)
    if isinstance(expression, Literal):
        for character in reversed(expression.key):
            state = State({character: (state,)})
    elif isinstance(expression, Reference):
        arcs = ((expression, state),)
        is_wild = isinstance(expression.source, Wildcard)
        state = State(wildcards=arcs) if is_wild else State(lists=arcs)
    elif isinstance(expression, Choice):
        state = _union([build(item, state) for item in expression.items])
    elif isinstance(expression, AnyOrder):
        before = [state]  # for each set of items that are still to come, as bits
        for left in range(1, 1 << len(expression.items)):
            firsts = [(item, 1 << n) for n, item in enumerate(expression.items) if left >> n & 1]
            before.append(_union([build(item, before[left ^ bit]) for item, bit in firsts]))
        state = before[-1]
    elif isinstance(expression, Group):
        for item in reversed(expression.items):
            state = build(item, state)
    return state


_Reached = tuple[int, tuple[Filled, ...]]  # a cost, and the stretches so far


class Search:
    """Tries automata on one turn, at the expense of its steps."""

    def __init__(self, lattice: Lattice) -> None:
        self._lattice = lattice
        self._chart: dict[int, dict[State, _Reached]] = {}

    def _reach(self, position: int, state: State, cost: int, trail: tuple[Filled, ...]) -> None:
        self._lattice.steps -= 1
        states = self._chart.setdefault(position, {})
        if state not in states or cost < states[state][0]:
            states[state] = cost, trail

    def best_path(self, first: State) -> tuple[int, tuple[Filled, ...]] | None:
        """How much it guesses, and its stretches."""
        lattice, reach = self._lattice, self._reach
        chart = self._chart = {0: {first: (0, ())}}
        # Each open wildcard's best start, with its cost as if it had started at 0.
        running: dict[tuple[Reference, State], tuple[int, int, tuple[Filled, ...]]] = {}
        for position, characters in enumerate([*lattice.characters, ""]):
            lattice.steps -= 1
            taken = position * _WILD_CHARACTER
            if running and position in lattice.cuts:
                for (reference, state), (cost, start, trail) in running.items():
                    filled = Filled(reference, start, Edge(position))
                    reach(position, state, cost + taken, (*trail, filled))
            if not characters or not (chart or running):
                break
            for state, (cost, trail) in chart.pop(position, {}).items():
                for target in state.characters.get(characters[0], ()):
                    reach(position + 1, target, cost, trail)
                for meant in characters[1:]:
                    for target in state.characters.get(meant, ()):
                        filled = Filled(None, position, Edge(position + 1, None, 1, meant))
                        reach(position + 1, target, cost + _HOMOPHONE, (*trail, filled))
                if state.lists or position in lattice.skips:
                    self._follow_edges(position, state, cost, trail, state is first)
                if state.wildcards and position in lattice.cuts:
                    lattice.steps -= len(state.wildcards)
                    opened = cost + _WILDCARD - taken + position  # of equal cuts, the earliest
                    for arc in state.wildcards:
                        if arc not in running or opened < running[arc][0]:
                            running[arc] = opened, position, trail
                if lattice.steps < 0:
                    raise OverworkedError
        ends = [end for state, end in chart.get(len(lattice.key), {}).items() if state.is_final]
        if not ends:
            return None
        cost, trail = min(ends, key=lambda end: end[0])
        return (cost + _GUESS // 2) % _WILDCARD // _GUESS, trail

    def _follow_edges(
        self, position: int, state: State, cost: int, trail: tuple[Filled, ...], is_first: bool
    ) -> None:
        lattice = self._lattice
        lattice.steps -= len(state.lists)
        for reference, target in state.lists:
            for edge in lattice.edges.get(reference.source, {}).get(position, ()):
                # The square favours one long name over two short ones.
                step = edge.homophones * _HOMOPHONE - (edge.end - position) ** 2 * _NAME
                filled = Filled(reference, position, edge)
                for after in target.characters.get(edge.unit, ()) if edge.unit else (target,):
                    self._reach(edge.end, after, cost + step, (*trail, filled))
        for end, is_doubtful in lattice.skips.get(position, ()):
            step = _FILLER if lattice.is_near else end - position
            if is_doubtful or (state.wildcards and not is_first):
                # Dearer than in a wildcard, so that 播放谢谢你 keeps its 谢谢, and 酒吧 its 吧.
                step += (end - position) * _WILD_CHARACTER
            self._reach(end, state, cost + step, (*trail, Filled(None, position, Edge(end))))
