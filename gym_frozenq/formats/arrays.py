"""Reads NumPy's array files, checking what they declare before any memory is set aside."""

import math
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from gym_frozenq.formats.files import MEGABYTE
from gym_frozenq.locales import _

MAX_ARRAY_BYTES = 256 * MEGABYTE  # the largest lake's table takes 134 MB


def read_array(file: IO[bytes]) -> NDArray[Any]:
    """Reads one array in `.npy` format, never a pickled one."""
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, __, dtype = read_header(file)
    if math.prod(shape) * max(dtype.itemsize, 1) > MAX_ARRAY_BYTES:
        raise ValueError(
            _(
                "it declares an array of shape {shape}, which is over the limit of {limit} MB",
                shape=shape,
                limit=MAX_ARRAY_BYTES // MEGABYTE,
            )
        )
    if dtype.hasobject:
        raise ValueError(_("it holds Python objects; save a numeric array, or use pickle.dump"))
    file.seek(0)
    return np.asarray(npy.read_array(file, allow_pickle=False))
