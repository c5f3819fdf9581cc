"""The views of a learner's targets, and of SNoW's network."""

from arowviz.frames import activations, confusion, network
from arowviz.views.view import View


class NetworkView(View):
    title = "Network for this row"
    frame = staticmethod(network.network)


class TargetsView(View):
    title = "Activations"
    plotted = False
    frame = staticmethod(activations.detailed)


class ConfusionView(View):
    title = "Confusion"
    frame = staticmethod(confusion.confusion)
    round_at = staticmethod(confusion.round_in_cell)


class HeatStripView(View):
    title = "Targets by rounds"
    frame = staticmethod(confusion.heat_strip)
    round_at = staticmethod(confusion.round_in_strip)


class LinkGrowthView(View):
    title = "Link growth"
    frame = staticmethod(network.link_growth)


TARGETS = (NetworkView, TargetsView, ConfusionView, HeatStripView, LinkGrowthView)
