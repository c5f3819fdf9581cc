"""The tabs: which views each holds, and the controls that they share."""

from arowviz.dashboard.tabs.data import DataTab
from arowviz.dashboard.tabs.experiments import ExperimentsTab
from arowviz.dashboard.tabs.questions import FeaturesTab, RaceTab, RoundTab
from arowviz.dashboard.tabs.suspects import SuspectsTab
from arowviz.dashboard.tabs.tab import Tab, TargetsTab
from arowviz.dashboard.tabs.theory import BoundTab, ConfidenceTab
from arowviz.dashboard.tabs.what_if import WhatIfTab

TABS: dict[str, type[Tab]] = {
    "Overview": Tab,
    "Round": RoundTab,
    "Confidence": ConfidenceTab,
    "Bound": BoundTab,
    "Targets": TargetsTab,
    "Features": FeaturesTab,
    "Race": RaceTab,
    "What if": WhatIfTab,
    "Suspects": SuspectsTab,
    "Experiments": ExperimentsTab,
    "Data": DataTab,
}
