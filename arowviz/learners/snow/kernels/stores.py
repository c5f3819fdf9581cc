"""What SNoW's loops ask of the links, whether a grid or lists hold them. Both give the same numbers to the last bit.

A link's place is its index in `weight`, where one that is not eligible is zero.
"""

from collections.abc import Callable
from typing import Any

from numba.extending import overload

from arowviz.compiled import INLINED
from arowviz.learners.snow.kernels import grid, links, lists

Store = grid.Grid | links.Links


def _either(in_grid: Any, in_lists: Any) -> Callable[..., Any]:
    """A function that is compiled as one of two, by the type of its first argument."""

    def chosen(store: Store, *arguments: Any) -> Any:
        raise TypeError("only compiled code can call this")

    @overload(chosen, strict=False, jit_options=INLINED)
    def choose(*kinds: Any) -> Any:
        found = in_grid if kinds[0].instance_class is grid.Grid else in_lists
        return getattr(found, "py_func", found)

    return chosen


extent = _either(grid.extent, links.extent)
"""(store, slot): the first of the places where a feature's links may be, and the one after the last."""

eligible_node = _either(grid.eligible_node, links.eligible_node)
"""(store, first place, place): the node of the link there, or -1 unless it is eligible."""

eligible_link = _either(grid.eligible_link, links.eligible_link)
"""(store, slot, node): the link's place, or -1 unless it is eligible."""

set_state = _either(grid.set_state, links.set_state)
"""(store, first place, place, state)"""

sum_links = _either(grid.sum_links, lists.sum_links)
"""(store, work, n, with_strengths, counter): every node's sum in the order of the entries; `work.linked` if asked.

`counter` is a node that is about to count the example, or -1.
"""

lacks_room = _either(grid.lacks_room, lists.lacks_room)
"""(store, work): the room that counting the example could need, or 0 if there is enough."""

count_in = _either(grid.count_in, lists.count_in)
"""(store, node, index, own slot, eligibility, work, n, fresh): count the example in a node; its new links.

`fresh` promises that every pending link's count is below the eligibility, which spares a look at its state.
"""

node_sum = _either(grid.node_sum, lists.node_sum)
"""(store, index, work, n): the sum of the node that has just counted. One with new links needs it before it moves."""

make_moves = _either(grid.make_moves, lists.make_moves)
"""(store, work, n): the planned moves, on the example's eligible links."""
