"""Ready-made screens, each with a few sentences on what to watch. A test holds every one to its claim."""

from typing import NamedTuple


class Lesson(NamedTuple):
    query: str
    words: str


LESSONS = {
    "One AROW update": Lesson(
        "data=blobs&rows=30&noise=0&seed=1&learner=arow&tab=Round&round=2&speed=1",
        "The margin is below 1, so AROW updates. The mean moves towards the label by the step α, and the variance "
        "along this row shrinks. Set Motion to slow and step back, then forward, to see the four stages one by one.",
    ),
    "Why AROW survives noise": Lesson(
        "data=paper&rows=5000&noise=0.1&learner=arow&learner=cw&tab=Race&round=5000&speed=500",
        "One label in ten is flipped. CW must get every row right, so each flipped label throws it off. AROW only "
        "leans towards a label, and ever less. Set the errors against the clean labels: CW makes over three times as "
        "many.",
    ),
    "What r does": Lesson(
        "data=blobs&rows=300&noise=0.05&learner=arow:r=0.1&learner=arow:r=100&tab=Confidence&round=20&speed=10",
        "Switch between the two learners with their names above. With r = 0.1 the ellipse has all but closed after "
        "twenty rounds. With r = 100 steps are small, and it keeps over ten times as much variance.",
    ),
    "Full against diagonal": Lesson(
        "data=paper&rows=5000&noise=0&learner=arow:covariance=full&learner=arow:covariance=diagonal"
        "&tab=Race&round=5000&speed=500",
        "The two features that matter are strongly correlated. A full covariance learns that, and a diagonal one "
        "cannot: it makes over one and a half times the mistakes. The Confidence tab shows what it lacks.",
    ),
    "Rare features": Lesson(
        "data=sparse&rows=2000&noise=0&learner=arow&tab=Confidence&round=2000&speed=200",
        "Look at variance against frequency. Common features have firmed up, while those seen once keep at least "
        "half of their variance. When a rare feature returns, it still takes a large step.",
    ),
    "Reading the bound": Lesson(
        "data=paper&rows=2000&noise=0.05&learner=arow:covariance=full&tab=Bound&round=2000&speed=200",
        "Theorem 2 keeps the mistakes under the dashed line at every round, whichever comparator you choose. It is "
        "far from tight here: over twice the mistakes. The gap's three parts show which step of the proof gives most "
        "away.",
    ),
    "When drift defeats confidence": Lesson(
        "data=drift&rows=5000&noise=0&learner=arow&learner=pa&tab=Race&round=5000&speed=500",
        "The true boundary turns slowly. AROW grows sure of the early one and can hardly follow. PA has no "
        "confidence to lose: over the last thousand rounds it makes less than half of AROW's mistakes.",
    ),
    "Winnow among irrelevant features": Lesson(
        "data=disjunction&rows=3000&noise=0&tab=Race&round=3000&speed=300&learner=snow:passes=1&learner=perceptron",
        "Five features decide the label and 200 say nothing. Winnow multiplies its weights, so the five soon outgrow "
        "the rest. The Perceptron adds, and makes over twice the mistakes while it sorts them out.",
    ),
    "How SNoW grows links": Lesson(
        "data=sparse&rows=1000&noise=0&learner=snow&tab=Targets&round=40&speed=50",
        "A target links only to features that it has seen with its own label, and a link counts from its second "
        "sighting. Links grow through the first pass and not at all in the second. Most possible links never exist.",
    ),
}
