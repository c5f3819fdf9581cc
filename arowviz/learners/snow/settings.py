"""SNoW's hyperparameters. Each doc line ends with the original program's flag."""

import param

from arowviz.learners.base import finite, positive
from arowviz.learners.classifier import Classifier
from arowviz.learners.snow.algorithm import Algorithm

_USUAL = Algorithm()


class Settings(Classifier):
    rule = param.Selector(
        objects=["auto", "winnow", "perceptron", "bayes", "winnow+perceptron"],
        doc="Auto is Winnow, or Perceptron if any value is negative. Two rules make clouds (-W, -P, -B).",
    )
    promotion = positive(_USUAL.promotion, "Winnow's factor on a missed positive, α (-W).")
    demotion = positive(_USUAL.demotion, "Winnow's factor on a false alarm, β (-W).")
    learning_rate = positive(_USUAL.learning_rate, "The Perceptron's step, η (-P).")
    threshold = finite(_USUAL.threshold, "The activation at which a node fires, θ (-W, -P).")
    initial_weight = finite(None, "A new link's weight. By default 3θ over the mean example length (-W, -P).")
    targets = param.List(default=None, doc="The classes that get nodes. By default all (-W, -P, -B).")
    algorithms = param.List(
        default=None, item_type=Algorithm, doc="Algorithms to use in place of the seven settings above (-W, -P, -B)."
    )
    passes = param.Integer(default=2, bounds=(1, 1000), doc="The most passes; one without a mistake is the last (-r).")
    update_first_pass = param.Boolean(default=True, doc="If off, the first pass only counts features (-u).")
    network = param.Selector(objects=["sparse", "full"], doc="Full also links features of negative examples (-s).")
    eligibility = param.Integer(default=2, bounds=(1, 2**31), doc="The count at which a link takes part (-e count:k).")
    eligible_share = param.Number(
        default=None, bounds=(0, 1), doc="Instead, keep this share of each node's commonest links (-e percent:q)."
    )
    discard = param.Selector(
        objects=["none", "absolute", "relative"], doc="Drop light links, or each feature's lightest (-d)."
    )
    discard_below = finite(0.1, "For absolute discarding, the share of the initial weight (-d abs:k).")
    separator = finite(0.0, "Promote until the activation is this far above the threshold (-S p).")
    separator_below = finite(None, "Demote until it is this far below. By default the same (-S p,n).")
    threshold_relative = param.Boolean(default=False, doc="Size each update to reach the threshold (-t).")
    constraint = param.Selector(
        objects=["none", "ordered", "conservative"], doc="Train targets against each other, not the threshold (-O)."
    )
    gradient_descent = param.Boolean(default=False, doc="Fit each label's strength instead of classifying (-G).")
    fixed_feature = param.Boolean(default=True, doc="Add a constant feature to every example (-f).")
    labels_as_features = param.Boolean(default=False, doc="Let a target link to the other labels (-m -).")
    conjunctions = param.Boolean(default=False, doc="Add a feature for each pair of features (-g).")
    smoothing = finite(0.0, "What a feature without an eligible link costs a node at prediction (-w).")
    bayes_smoothing = finite(15.0, "The same for naive Bayes, in log units (-b).")
    prediction_threshold = finite(-1.0, "Withhold a prediction whose score leads by less than this (-p).")
