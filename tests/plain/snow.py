"""SNoW's independent Winnow and Perceptron nodes, with a dict of links each."""


def train(examples, target, rule, w0, passes=2, eligibility=2, full=False, separator=0, theta=4):
    """A node's eligible weights. An example is a label and a dict of strengths."""
    seen, weights = {}, {}
    for cycle in range(passes):
        for label, row in examples:
            row = {**row, "fixed": 1}
            if cycle == 0 and (label == target or full):
                for feature in row:
                    seen[feature] = seen.get(feature, 0) + 1
                    if seen[feature] == eligibility:
                        weights[feature] = w0
            active = {feature: s for feature, s in row.items() if feature in weights}
            total = sum(weights[feature] * s for feature, s in active.items())
            if total < theta + separator if label == target else total >= theta - separator:
                for feature, s in active.items():
                    if rule == "winnow":
                        weights[feature] *= (1.35 if label == target else 0.8) ** s
                    else:
                        weights[feature] += (0.1 if label == target else -0.1) * s
    return weights
