"""The six views of the Overview."""

from arowviz.frames import activations, bound, boundary, margin, shrinkage
from arowviz.views.view import View


class DataView(View):
    title = "Data and boundary"
    frame = staticmethod(boundary.data_and_boundary)


class MarginView(View):
    title = "Margin"
    frame = staticmethod(margin.margin)


class ConfidenceView(View):
    title = "Confidence"
    frame = staticmethod(margin.confidence)


class ShrinkageView(View):
    title = "Covariance shrinkage"
    frame = staticmethod(shrinkage.shrinkage)


class MistakesView(View):
    title = "Mistakes and bound"
    frame = staticmethod(bound.mistakes)


class ActivationsView(View):
    title = "Per-target activations"
    plotted = False
    frame = staticmethod(activations.brief)


OVERVIEW = (DataView, MarginView, ConfidenceView, ShrinkageView, MistakesView, ActivationsView)
