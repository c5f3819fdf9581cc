"""Numbers from bytes. The text must end in a line feed, at which every scan stops."""

from fractions import Fraction

import numpy as np

from arowviz.compiled import helper

ONE, TEN = np.uint64(1), np.uint64(10)
_REACH = 250
_POWERS = [Fraction(10) ** exponent for exponent in range(-_REACH, _REACH + 1)]
_POWER_HIGH = np.array([float(power) for power in _POWERS])
_POWER_LOW = np.array([float(power - Fraction(float(power))) for power in _POWERS])
_PLUS, _MINUS, _POINT, _SMALL_E, _LARGE_E = b"+-.eE"


@helper
def digits(text: np.ndarray, at: np.uint64, total: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Append the digits at `at` to `total`, which wraps past 19 of them. Returns it and their end."""
    while True:
        digit = np.uint64(text[at]) - np.uint64(48)
        if digit >= TEN:
            return total, at
        total = total * TEN + digit
        at += ONE


@helper
def whole_number(text: np.ndarray, start: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The unsigned 64-bit number at `start` and its end, which is `start` if there is none."""
    total, at = digits(text, start, np.uint64(0))
    if at - start > np.uint64(19):
        rough = 0.0
        for place in range(start, at):
            rough = 10 * rough + (text[place] - 48.0)
        if abs(rough - total) > 1e18:  # it wrapped
            return total, start
    return total, at


@helper
def real_number(text: np.ndarray, at: np.uint64) -> tuple[float, np.uint64]:
    """The number at `at`, rounded as Python's `float` rounds, and its end. NaN leaves it to `float`."""
    negative = text[at] == _MINUS
    if negative or text[at] == _PLUS:
        at += ONE
    mantissa, end = digits(text, at, np.uint64(0))
    length, exponent = np.int64(end - at), 0
    if text[end] == _POINT:
        point = end + ONE
        mantissa, end = digits(text, point, mantissa)
        exponent = -np.int64(end - point)
        length -= exponent
    if length > 19:
        while text[at] == 48 or text[at] == _POINT:  # leading zeros cannot overflow
            length -= text[at] == 48
            at += ONE
    if text[end] == _SMALL_E or text[end] == _LARGE_E:
        sign = text[end + ONE]
        first = end + ONE + np.uint64(sign == _MINUS or sign == _PLUS)
        power, end = digits(text, first, np.uint64(0))
        if end == first or end - first > np.uint64(4):
            return np.nan, end
        exponent += -np.int64(power) if sign == _MINUS else np.int64(power)
    if not 0 < length <= 19 or abs(exponent) > _REACH:
        return np.nan, end
    value = _scale(mantissa, exponent)
    return -value if negative else value, end


@helper
def _scale(mantissa: np.uint64, exponent: int) -> float:
    high = np.float64(mantissa)
    if mantissa < np.uint64(1 << 53) and abs(exponent) <= 22:
        # Both operands are exact, so the one rounding is the right one.
        power = _POWER_HIGH[_REACH + abs(exponent)]
        return high / power if exponent < 0 else high * power
    # In twice the precision; the result stands unless it lies too near a rounding boundary.
    low = np.float64(np.int64(mantissa - np.uint64(high)))
    power = _POWER_HIGH[_REACH + exponent]
    product = high * power
    (a, b), (c, d) = _halves(high), _halves(power)
    rest = (((a * c - product) + a * d + b * c) + b * d) + (high * _POWER_LOW[_REACH + exponent] + low * power)
    doubt = product * 1e-29
    return product + rest if product + (rest + doubt) == product + (rest - doubt) else np.nan


@helper
def _halves(value: float) -> tuple[float, float]:
    """Two 26-bit parts, whose products are exact."""
    spread = 134217729.0 * value
    high = spread - (spread - value)
    return high, value - high
