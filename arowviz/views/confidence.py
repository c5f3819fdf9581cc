"""The views of a learner's Gaussian."""

from arowviz.frames import covariance, ellipse, shrinkage
from arowviz.frames.ellipse import Slice
from arowviz.frames.frame import Frame
from arowviz.frames.scene import Moment
from arowviz.views.view import View


class SliceView(View):
    """Set `slice` and refresh to change the plane or the pair of classes."""

    slice = Slice()


class WeightSpaceView(SliceView):
    title = "Weight space"

    def frame(self, moment: Moment) -> Frame:
        return ellipse.weight_space(moment, self.slice)


class DataSpaceView(SliceView):
    title = "Data space"

    def frame(self, moment: Moment) -> Frame:
        return ellipse.data_space(moment, self.slice)


class HeatmapView(SliceView):
    title = "Covariance"

    def frame(self, moment: Moment) -> Frame:
        return covariance.heatmap(moment, self.slice)


class EigenvaluesView(View):
    title = "Eigenvalues"
    frame = staticmethod(shrinkage.eigenvalues)


class FrequencyView(SliceView):
    title = "Variance against frequency"

    def frame(self, moment: Moment) -> Frame:
        return covariance.variance_by_frequency(moment, self.slice)


CONFIDENCE = (WeightSpaceView, DataSpaceView, HeatmapView, EigenvaluesView, FrequencyView)
