"""AROW and its baselines as the papers write them, in plain NumPy."""

import numpy as np
from scipy import sparse


def step(name, m, v, r=1.0, C=1.0, phi=1.0):
    """(alpha, c) for a margin m and a variance v."""
    loss = max(0, 1 - m)
    if name in ("cw-stdev", "scw-I", "scw-II"):
        if m >= phi * np.sqrt(v):
            return 0, 0
        psi, xi, n = 1 + phi**2 / 2, 1 + phi**2, v + 1 / (2 * C)
        alpha = (-m * psi + np.sqrt(m**2 * phi**4 / 4 + v * phi**2 * xi)) / (v * xi)
        if name == "scw-I":
            alpha = min(C, alpha)
        if name == "scw-II":
            root = phi * np.sqrt(phi**2 * m**2 * v**2 + 4 * n * v * (n + v * phi**2))
            alpha = (-(2 * m * n + phi**2 * m * v) + root) / (2 * n**2 + 2 * n * v * phi**2)
        return alpha, alpha * phi * (alpha * v * phi + np.sqrt(alpha**2 * v**2 * phi**2 + 4 * v)) / (2 * v)
    if name == "cw-variance":
        b = 1 + 2 * phi * m
        alpha = (-b + np.sqrt(b**2 - 8 * phi * (m - phi * v))) / (4 * phi * v) if m < phi * v else 0
        return alpha, 2 * alpha * phi
    return {
        "arow": (loss / (v + r), (m < 1) / r),
        "sop": ((m <= 0) * loss / (v + r), (m <= 0) / r),
        "perceptron": (float(m <= 0), 0),
        "pa-hard": (loss / v, 0),
        "pa-I": (min(C, loss / v), 0),
        "pa-II": (loss / (v + 1 / (2 * C)), 0),
    }[name]


def train(X, codes, name="arow", form="full", **settings):
    """Margins, variances, the means by class and the covariance. Two classes share one vector."""
    k, d = max(codes) + 1 if max(codes) > 1 else 1, X.shape[1]
    identity = sparse.eye_array if form == "diagonal" else np.eye  # with many classes, a dense one takes a gigabyte
    mean, covariance, margins, variances = np.zeros(k * d), identity(k * d), [], []
    for x, code in zip(X, codes, strict=True):
        if k == 1:
            z = (2 * code - 1) * x
        else:
            scores = mean.reshape(k, d) @ x
            scores[code] = -np.inf
            z = np.kron(np.eye(k)[code] - np.eye(k)[scores.argmax()], x)
        m, v, scaled = mean @ z, z @ covariance @ z, covariance @ z
        margins.append(m)
        variances.append(v)
        alpha, c = step(name, m, v, **settings) if v > 0 else (0, 0)
        mean += alpha * scaled
        if form == "diagonal":
            covariance = sparse.diags_array(1 / (1 / covariance.diagonal() + c * z**2))
        else:
            covariance = covariance - c / (1 + c * v) * np.outer(scaled, scaled)
            if form == "diagonal-drop":
                covariance = np.diag(np.diag(covariance))
    return np.array(margins), np.array(variances), mean.reshape(k, d), covariance
