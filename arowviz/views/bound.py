"""The views of the mistake bound."""

from collections.abc import Callable
from typing import ClassVar

from arowviz.frames import bound
from arowviz.frames.frame import Frame
from arowviz.frames.scene import Moment
from arowviz.views.view import View


class BoundView(View):
    """Set `comparator` and refresh to bound against other weights."""

    comparator = bound.Comparator()
    part: ClassVar[Callable[..., Frame]]

    def frame(self, moment: Moment) -> Frame:
        return bound.bound_frame(type(self).part, moment, self.comparator)


class FormulaView(BoundView):
    title, part, plotted = "This round's bound", bound.formula, False


class AgainstBoundView(BoundView):
    title, part = "Mistakes and bound", bound.against_bound


class GapView(BoundView):
    title, part = "The gap in three parts", bound.gap


class RootTermsView(BoundView):
    title, part = "Under the roots", bound.root_terms


class LinearTermsView(BoundView):
    title, part = "Outside the roots", bound.linear_terms


class TradeOffView(BoundView):
    title, part = "What r trades", bound.trade_off


BOUND = (FormulaView, AgainstBoundView, GapView, RootTermsView, LinearTermsView, TradeOffView)
