"""Gait profiles blended over a window of ticks."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Ints
from ...styles.profile import GaitProfile, default_profile


class GaitShape:
    """Profiles over a window of ticks, blended by how much each tick walks, jogs or sprints."""

    def __init__(
        self, parts: Sequence[tuple[GaitProfile, Floats | float]], run: Floats, sprint: Floats
    ) -> None:
        """`parts` are summed, each times its weight: one number, or one for each tick."""
        self._gaits = gaits = np.array([1 - run, run * (1 - sprint), run * sprint])
        self._profiles = [profile.values for profile, _ in parts]
        self._added = [profile.values for profile, _ in parts if profile is not default_profile()]
        self._weights = np.concatenate([gaits * weight for _, weight in parts])

    def _terms(self, name: str) -> tuple[Floats, Floats]:
        """The numbers to sum, and their weights. The last profile may lack what it leaves alone."""
        found = [values[name] for values in self._profiles if name in values]
        values = found[0] if len(found) == 1 else np.concatenate(found, axis=-1)
        return values, self._weights[: values.shape[-1]]

    def __getitem__(self, name: str) -> Floats:
        """(ticks,), or for a limb (2, ticks)."""
        return np.asarray(np.dot(*self._terms(name)))

    def has(self, *names: str) -> bool:
        """Whether any of some entries that are zero by default is in use."""
        return any(
            name in values and values[name].any() for values in self._added for name in names
        )

    def against(self, name: str, profile: GaitProfile) -> Floats:
        """A gain as a multiple of another profile's, at the same mix of gaits."""
        return np.asarray(self[name] / (profile.values[name] @ self._gaits))

    def scaling(self, name: str, walking: Floats | float, running: Floats | float) -> Floats:
        """A gain times the parameter that it scales, of which walking and running have one each."""
        values, weights = self._terms(name)
        scales = weights * running
        scales[::3] = weights[::3] * walking
        return np.asarray(values @ scales)

    def at(self, name: str, sides: Ints, samples: Ints) -> Floats:
        """A limb's number for each pair of a side and a sample."""
        values, weights = self._terms(name)
        return np.asarray((values[sides] * weights.T[samples]).sum(axis=-1))
