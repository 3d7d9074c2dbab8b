"""FrozenLake for Gymnasium, with Q-values drawn on the ice and an agent that learns.

Importing the package registers the ``FrozenQ/`` ids. The public names are listed in
``__init__.pyi``, and each loads on first use.
"""

import sys
from types import ModuleType

import lazy_loader

from gym_frozenq import lab
from gym_frozenq.envs.registry import register_lakes

__version__ = "0.3.0"

# Python sets this name to the folder `lab` when that is first imported. Doing so now, and deleting
# the name, leaves `fq.lab` to the function.
del lab

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# Newer lazy_loaders guard `lab` with a class of their own. cloudpickle knows only plain modules, so
# no function that names `fq` could then go to another process.
sys.modules[__name__].__class__ = ModuleType

register_lakes()
