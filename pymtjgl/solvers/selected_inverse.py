"""The inverse of a sparse positive definite matrix at the matrix's own entries (Takahashi's equations).

Features of low degree are gathered into small groups, no two of which are adjacent. The rest are the core.
With the groups first, the matrix is [[A, B], [Bᵀ, C]] with A block diagonal, and with U = A⁻¹B its inverse is

    core:            G = (C - BᵀU)⁻¹
    group to core:   -U G
    within a group:  A⁻¹ + U G Uᵀ

Only the core is inverted as a dense matrix. A group touches only its border, the core features adjacent to
it, so it needs only that part of G. Groups of like shape are handled in stacked calls.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from .._base.arrays import Array, Precision
from .._base.blas import cholesky, inverse_from_cholesky

LARGEST_GROUP = 32
"""A larger group would draw in its neighbours of low degree, and make each of them as costly as itself."""

FLOPS_PER_SCATTER = 300
"""Adding one number into the core and reading one back take as long as this many of LAPACK's flops."""


class Group(NamedTuple):
    """Features that are eliminated together."""

    members: list[int]
    border: int
    """The features adjacent to them, as the bits of an integer, which makes unions cheap."""


class Fronts(NamedTuple):
    """Groups padded to one shape. Each has a front [A, B] of size x (size + width) numbers."""

    members: Array
    """(count, size) features, and -1 for padding."""
    borders: Array
    """(count, width) positions in the core. Padding points to its spare last row."""
    place: slice
    """Where the fronts lie in the buffer."""

    def within(self, buffer: Array) -> tuple[Array, Array]:
        """Views of A and B."""
        fronts, size = buffer[self.place].reshape(*self.members.shape, -1), self.members.shape[1]
        return fronts[..., :size], fronts[..., size:]


class Inverse(NamedTuple):
    """The inverse at the chosen entries, and the factors from which any other entry follows."""

    values: Array
    log_det: float
    core: Array
    """The upper triangle of G."""
    groups: list[tuple[Array, Array]]
    """A⁻¹ and U for each stack of fronts."""


class Elimination:
    """The plan for matrices that are nonzero only at some entries a ≤ b, the whole diagonal among them."""

    def __init__(self, size: int, rows: Array, columns: Array) -> None:
        self.size, self.rows, self.columns = size, rows, columns
        groups = list(_groups(size, rows, columns))
        in_core = np.ones(size, bool)
        in_core[[feature for group in groups for feature in group.members]] = False
        self.core = np.flatnonzero(in_core)
        self.side = len(self.core) + 1
        self.fronts: list[Fronts] = []
        self.length = self.side**2
        shapes: dict[tuple[int, int], list[Group]] = {}
        for group in groups:
            shapes.setdefault(_padded_shape(group), []).append(group)
        slot = np.cumsum(in_core) - 1
        for (most, width), alike in shapes.items():
            members, borders = np.full((len(alike), most), -1), np.full((len(alike), width), self.side - 1)
            for at, group in enumerate(alike):
                border = _ones(group.border)
                members[at, : len(group.members)], borders[at, : len(border)] = group.members, slot[border]
            start, self.length = self.length, self.length + members.size * (most + width)
            self.fronts.append(Fronts(members, borders, slice(start, self.length)))

    @property
    def scattered(self) -> int:
        """How many numbers the groups add into the core."""
        return sum(fronts.borders.size * fronts.borders.shape[1] for fronts in self.fronts)

    @property
    def flops(self) -> float:
        """The cost of one inverse."""
        return float(self.side**3 + FLOPS_PER_SCATTER * (self.scattered + self.length - self.side**2))

    @property
    def memory(self) -> float:
        """Bytes at the peak: the core twice, the places of what is scattered, and the fronts."""
        return 8.0 * (2 * self.side**2 + 2 * self.scattered + 12 * (self.length - self.side**2))

    @cached_property
    def _in_core(self) -> list[Array]:
        """For each stack of fronts, where the pairs of its borders lie in the core's upper triangle."""
        return [
            (np.minimum(down, across) * self.side + np.maximum(down, across)).ravel()
            for down, across in ((f.borders[:, :, None], f.borders[:, None, :]) for f in self.fronts)
        ]

    @cached_property
    def _places(self) -> tuple[Array, Array, Array]:
        """Where in the buffer each entry lies, where its mirror image does, and where padding needs ones."""
        row_start, slot, group = np.empty((3, self.size + 1), np.intp)
        slot[self.core], group[self.core] = np.arange(len(self.core)), -1
        row_start[self.core] = slot[self.core] * self.side
        border_keys, border_columns, ones, count = [], [], [np.array([self.side**2 - 1])], 0
        for members, borders, place in self.fronts:
            most, width = members.shape[1], borders.shape[1]
            starts = np.arange(place.start, place.stop, most + width).reshape(members.shape)
            numbers, count = count + np.arange(len(members))[:, None], count + len(members)
            row_start[members], slot[members], group[members] = starts, np.arange(most), numbers
            ones.append((starts + np.arange(most))[members < 0])
            border_keys.append((numbers * self.side + borders).ravel())
            border_columns.append(np.tile(most + np.arange(width), len(members)))
        swap = group[self.rows] < group[self.columns]
        a, b = np.where(swap, self.columns, self.rows), np.where(swap, self.rows, self.columns)
        places, mirrors = row_start[a] + slot[b], row_start[b] + slot[a]
        if len(across := np.flatnonzero(group[a] != group[b])):
            found = np.searchsorted(np.hstack(border_keys), group[a[across]] * self.side + slot[b[across]])
            places[across] = mirrors[across] = row_start[a[across]] + np.hstack(border_columns)[found]
        return places, np.where(group[a] < 0, places, mirrors), np.hstack(ones)

    def _factorised(self, values: Array, dtype: Precision) -> tuple[Array, Inverse] | None:
        """The buffer, and an `Inverse` whose core is as yet the Cholesky factor of C - BᵀU."""
        places, mirrors, ones = self._places
        buffer, groups, log_det = np.zeros(self.length, dtype), [], 0.0
        buffer[places], buffer[mirrors], buffer[ones] = values, values, 1
        for fronts, in_core in zip(self.fronts, self._in_core):
            a, b = fronts.within(buffer)
            try:
                log_det += 2 * np.log(np.linalg.cholesky(a).diagonal(0, 1, 2)).sum(dtype=float)
                a_inverse = np.linalg.inv(a)
            except np.linalg.LinAlgError:
                return None
            groups.append((a_inverse, a_inverse @ b))
            # Both images of an entry off the diagonal land on one place, so each brings half.
            update = b.swapaxes(1, 2) @ (groups[-1][1] / -2)
            np.einsum("gii->gi", update)[:] *= 2
            np.add.at(buffer, in_core, update.ravel())
        core = buffer[: self.side**2].reshape(self.side, self.side)
        log_det += cholesky(core.T)
        return (buffer, Inverse(values, log_det, core, groups)) if np.isfinite(log_det) else None

    def log_det(self, values: Array) -> float:
        """The log determinant; -inf for a matrix that is not positive definite."""
        found = self._factorised(values, np.float64)
        return found[1].log_det if found else -np.inf

    def inverse(self, values: Array, dtype: Precision = np.float64) -> Inverse | None:
        """The inverse at the entries; None for a matrix that is not positive definite."""
        if not (found := self._factorised(values, dtype)):
            return None
        buffer, inverse = found
        inverse.core.T[:] = inverse_from_cholesky(inverse.core.T)
        for fronts, in_core, (a_inverse, u) in zip(self.fronts, self._in_core, inverse.groups):
            a, b = fronts.within(buffer)
            reach = u @ buffer.take(in_core).reshape(len(u), u.shape[2], u.shape[2])
            a[:], b[:] = a_inverse + reach @ u.swapaxes(1, 2), -reach
        return inverse._replace(values=buffer.take(self._places[0]))

    def whole(
        self, inverse: Inverse, scales: Array, strips: list[slice]
    ) -> Iterator[tuple[slice, slice, Array]]:
        """The rows, columns and values of tiles that cover the upper triangle of the inverse, scaled.

        The inverse is D + T G Tᵀ, where D holds each A⁻¹, and T holds -U for groups and I for the core.
        """
        own, spread = (
            [np.zeros((3, 0))],
            [np.array([np.ones(self.side - 1), self.core, range(self.side - 1)])],
        )
        for (members, borders, _), (a_inverse, u) in zip(self.fronts, inverse.groups):
            for parts, numbers, across in (own, a_inverse, members), (spread, -u, borders):
                group, i, j = np.nonzero(numbers * (members >= 0)[:, :, None])
                parts.append(np.array([numbers[group, i, j], members[group, i], across[group, j]]))
        scaling, g = scipy.sparse.diags_array(scales, format="csr"), inverse.core
        d, t = (
            scaling @ scipy.sparse.csr_array((found[0], found[1:].astype(np.int32)), shape=(self.size, width))
            for found, width in ((np.hstack(own), self.size), (np.hstack(spread), self.side))
        )
        for row in range(1, len(g)):
            g[row, :row] = g[:row, row]
        d, t_strips = d @ scaling, [t[strip] for strip in strips]
        for at, columns in enumerate(strips):
            g_t, d_strip = np.ascontiguousarray((t_strips[at] @ g).T), d[:, columns].tocoo()
            for rows, t_strip in zip(strips[: at + 1], t_strips):
                tile, here = t_strip @ g_t, (d_strip.row >= rows.start) & (d_strip.row < rows.stop)
                tile[d_strip.row[here] - rows.start, d_strip.col[here]] += d_strip.data[here]
                yield rows, columns, tile


def _groups(size: int, rows: Array, columns: Array) -> Iterator[Group]:
    """Take features out of the core by rising degree, for as long as that saves more than it costs."""
    off = rows != columns
    ends = np.hstack([rows[off], columns[off]]), np.hstack([columns[off], rows[off]])
    graph = scipy.sparse.csr_array((np.ones(len(ends[0]), bool), ends), shape=(size, size))
    starts, group_of, groups, core = graph.indptr.tolist(), np.full(size, -1), dict[int, Group](), size
    for feature in np.argsort(np.diff(graph.indptr), kind="stable").tolist():
        neighbours, saving = graph.indices[starts[feature] : starts[feature + 1]], 3 * core**2
        touched = set(group_of[neighbours].tolist()) - {-1}
        members = [feature, *(member for key in touched for member in groups[key].members)]
        if len(members) > LARGEST_GROUP:
            continue
        adjacent = np.zeros(size, bool)
        adjacent[neighbours] = group_of[neighbours] < 0
        border, cost = int.from_bytes(np.packbits(adjacent, bitorder="little").tobytes(), "little"), 0
        for key in touched:
            border, cost = border | groups[key].border, cost - groups[key].border.bit_count() ** 2
        border &= ~(1 << feature)
        if FLOPS_PER_SCATTER * (cost + border.bit_count() ** 2) < saving:
            for key in touched:
                del groups[key]
            groups[feature], group_of[members], core = Group(members, border), feature, core - 1
    yield from groups.values()


def _padded_shape(group: Group) -> tuple[int, int]:
    """The size rounded up to a power of 4, and the width to one of √2, so that there are few shapes."""
    width = group.border.bit_count()
    size = min(4 ** int(np.ceil(np.log2(len(group.members)) / 2)), LARGEST_GROUP)
    return size, width and max(8, int(np.ceil(2 ** (np.ceil(2 * np.log2(width)) / 2))))


def _ones(bits: int) -> Array:
    """The positions of an integer's set bits."""
    packed = np.frombuffer(bits.to_bytes(bits.bit_length() // 8 + 1, "little"), np.uint8)
    return np.flatnonzero(np.unpackbits(packed, bitorder="little").view(bool))
