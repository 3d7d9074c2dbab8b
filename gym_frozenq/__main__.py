"""`python -m gym_frozenq`, the same as `frozenq`."""

from gym_frozenq.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
