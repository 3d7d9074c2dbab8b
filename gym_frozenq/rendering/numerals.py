"""Numbers in few characters."""

import math
from functools import lru_cache

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_remembered = lru_cache(maxsize=1024, typed=True)  # a frame repeats most numbers of the last


@_remembered
def figure(value: float, decimals: int = 2) -> str:
    """Writes any number in a few characters. What is too small for the decimals is zero.

    >>> [figure(x) for x in (0.526, -12.34, -3e-11, 2.5e12, float("-inf"), 7)]
    ['0.53', '−12.3', '0.00', '2.5e12', '−∞', '7']
    """
    size = abs(value)
    if isinstance(value, int) and size < 1e6:
        text = str(value) if size < 10_000 else f"{value // 1000}k"
    elif not math.isfinite(value):
        text = "NaN" if math.isnan(value) else "∞" if value > 0 else "-∞"
    elif size >= 9999.5:
        text = f"{value / 1000:.0f}k" if size < 999_500 else _with_exponent(value)
    else:
        decimals = max(0, decimals - (size >= 9.995) - (size >= 99.95))
        text = f"{value if size >= 0.5 * 10**-decimals else 0:.{decimals}f}"
    return text.replace("-", "−")


def _with_exponent(value: float) -> str:
    digit, exponent = f"{value:.1e}".split("e")
    return f"{digit.removesuffix('.0')}e{int(exponent)}".replace("-", "−")


@_remembered
def format_on_scale(
    value: float, reach: float, decimals: int = 2, *, is_short: bool = False
) -> str:
    """Writes one of a picture's numbers, where `reach` is the size of the largest to expect.

    >>> [format_on_scale(3e-4, reach) for reach in (1, 0.01, 0.001, 0.0005)]
    ['0.00', '0.000', '0.0003', '0.0003']
    >>> format_on_scale(3e-7, 1e-6)
    '3e−7'
    >>> [format_on_scale(x, 100, is_short=True) for x in (0.526, -0.5, -4.16, -78.4, 7449)]
    ['.53', '−.50', '−4.2', '−78', '7k']
    """
    if isinstance(value, int):
        return f"{value // 1000}k" if is_short and 1000 <= value < 10**6 else figure(value)
    if reach < 3e-4 and abs(value) < 0.01:  # the whole table is tiny, so the exponent is news
        return _with_exponent(value) if abs(value) > reach / 100 else "0"
    if abs(value) < 0.995:
        text = figure(value, max(decimals, 2 + (reach < 0.05) + (reach < 0.005)))
        return text.replace("0.", ".") if is_short else text
    if not is_short:
        return figure(value, decimals)
    return f"{value:.0f}".replace("-", "−") if 9.95 <= abs(value) < 1000 else figure(value, 1)


@_remembered
def format_compact(value: float) -> str:
    """Writes a setting or a bound, with no trailing zeros.

    >>> [format_compact(x) for x in (0.95, -100.0, 10_000, 1e-12, 2.5e7)]
    ['0.95', '−100', '10000', '10⁻¹²', '2.5×10⁷']
    """
    text = f"{float(f'{value:.4g}') + 0.0:g}"
    digits, _, exponent = text.partition("e")
    if exponent:
        power = "10" + str(int(exponent)).translate(_RAISED)
        text = power if digits == "1" else f"{digits}×{power}"
    return text.replace("-", "−")
