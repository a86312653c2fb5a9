"""Fitting a model into a density map as a rigid body, and the correlation of the two."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from qa_gui.arrays import Floats
from qa_gui.io import MapGrid
from qa_gui.kernels import kernel
from qa_gui.structure import Transform

_ATOM_WIDTH = 0.28
"""An atom's standard deviation in a map, as a share of the resolution."""
_MOST_VOXELS = 160**3
_MARGIN = 12.0
"""Å of solvent kept around the density."""
_ENVELOPE = 0.1
"""The correlation is over the voxels where the model has this share of the density at its atoms."""
_SHAPE_WIDTH = 3.0
"""Å: the blur that leaves a molecule's shape, and little noise."""
_TURNS, _MOST_CENTRES = 240, 80
_STAGES = ((64, 10, 32), (400, 25, 3), (3000, 30, 3))
"""For each stage of the search: the most points that stand for the model, the steps, and the poses that go on."""


@dataclass(frozen=True, eq=False)
class DensityMap:
    """On a cubic grid, with the solvent at 0."""

    values: Floats
    """(X, Y, Z) float32."""
    origin: Floats
    """(3,), Å."""
    spacing: float
    resolution: float
    """Å. It is coarser than the user's if the map had to be thinned."""
    level: float
    """The density that parts the molecule from the solvent."""

    @cached_property
    def outline(self) -> Floats:
        """Less most of its local mean, or a model would slide into the thickest part whatever its shape."""
        return _blur(self.values, 2 / self.spacing) - np.float32(0.8) * _blur(self.values, 7 / self.spacing)

    @cached_property
    def sharpened(self) -> Floats:
        """The same with all the detail that there is."""
        own = _blur(self.values, _ATOM_WIDTH * self.resolution / self.spacing / 2)
        return own - np.float32(0.7) * _blur(self.values, max(self.resolution, 5) / self.spacing)

    @cached_property
    def occupied(self) -> Floats:
        """(n, 3): the voxels of the molecule."""
        return _dense_voxels(self.values, self.spacing)


@dataclass(frozen=True, eq=False)
class MapFit:
    transform: Transform
    """From the model's own frame into the map's."""
    correlation: float
    local: Floats
    """(L,): the correlation around each residue."""


def prepare_map(grid: MapGrid, resolution: float) -> DensityMap:
    """Cropped to its density, and no finer than the resolution calls for."""
    from scipy.ndimage import affine_transform

    values, origin, steps = grid.values, grid.origin, grid.steps
    factors = (
        np.maximum(resolution / 3 // np.linalg.norm(steps, axis=1), 1).astype(int).clip(max=min(values.shape) // 4)
    )
    counts = np.array(values.shape) // factors
    whole = values[tuple(map(slice, counts * factors))]
    values = whole.reshape(np.column_stack([counts, factors]).ravel()).mean(axis=(1, 3, 5), dtype=np.float32)
    origin, steps = origin + (factors - 1) / 2 @ steps, steps * factors[:, None]
    faces = np.concatenate([values.take([0, -1], axis).ravel() for axis in range(3)])
    values -= min(np.median(values), np.median(faces))

    sizes = np.linalg.norm(steps, axis=1)
    dense = _dense_voxels(values, sizes) @ steps + origin
    low, span = dense.min(axis=0), np.ptp(dense, axis=0) + 2 * _MARGIN
    spacing = max(sizes.min(), np.cbrt(span.prod() / _MOST_VOXELS))
    if spacing > sizes.min():
        values, resolution = _blur(values, spacing / 2 / sizes), max(resolution, 2.5 * spacing)
    # Where the map's grid is cubic already, the new voxels fall on its own.
    corner = low - np.ceil(_MARGIN / spacing) * spacing
    to_index = np.linalg.inv(steps)
    shape = tuple(np.ceil(span / spacing).astype(int) + 2)
    values = affine_transform(values, spacing * to_index.T, (corner - origin) @ to_index, shape, order=1)
    return DensityMap(values, corner, float(spacing), float(resolution), _parting_level(values))


def _blur(values: Floats, voxels: float | Floats) -> Floats:
    from scipy.ndimage import gaussian_filter

    return gaussian_filter(values, voxels, mode="constant", truncate=3)


def _dense_voxels(values: Floats, spacing: float | Floats) -> Floats:
    blurred = _blur(values, _SHAPE_WIDTH / spacing)
    return np.argwhere(blurred >= _parting_level(blurred)).astype(float)


def _parting_level(values: Floats) -> float:
    """Midway between the means of the voxels above and below it (Ridler & Calvard 1978)."""
    values = values.ravel()[:: 1 + values.size // 200_000]
    level = (values.mean() + values.max()) / 2
    for _ in range(8):
        level = (values[values >= level].mean() + values[values <= level].mean()) / 2
    return float(level)


def fit_in_map(density: DensityMap, atoms: Floats, residues: Floats) -> MapFit:
    """atoms: (A, 3), in chain order. residues: (L, 3), where the local correlation is wanted."""
    centre = atoms.mean(axis=0, dtype=float)
    points = (atoms - centre) / density.spacing
    radius = float(np.sqrt(np.vecdot(points, points).mean()))
    as_given = np.column_stack([np.eye(3), (centre - density.origin) / density.spacing])[None]
    poses = _starting_poses(density, radius)
    for stage, (most, steps, kept) in enumerate(_STAGES):
        if stage:
            poses = np.concatenate([poses, as_given])
            values, reach = density.sharpened, density.resolution / density.spacing / (2 + 3 * stage)
            few = points[:: -(-len(points) // most)]
        else:
            values, reach = density.outline, radius / 4
            starts = np.linspace(0, len(points), min(most, len(points)), endpoint=False).astype(int)
            few = np.add.reduceat(points, starts) / np.diff(starts, append=len(points))[:, None]
        overlaps = np.empty(len(poses))
        _climb(values, np.ascontiguousarray(few), radius, reach, steps, poses, overlaps)
        poses = _different(poses[np.argsort(-overlaps)], radius, kept)
    boxes = [_side_by_side(density, points @ pose[:, :3].T + pose[:, 3]) for pose in poses]
    correlations = [_correlation(measured, modelled) for measured, modelled, _ in boxes]
    best = int(np.argmax(correlations))
    rotation, (measured, modelled, corner) = poses[best, :, :3], boxes[best]
    transform = Transform(rotation, density.origin + density.spacing * poses[best, :, 3] - rotation @ centre)
    places = (transform.apply(residues) - density.origin) / density.spacing - corner
    width = max(density.resolution / 2, 2) / density.spacing
    return MapFit(transform, correlations[best], _local_correlations(measured, modelled, places, width))


@cache
def _turns() -> Floats:
    """(n, 3, 3) rotations, spread evenly by a super-Fibonacci spiral (Alexa 2022)."""
    from scipy.spatial.transform import Rotation

    place = np.arange(_TURNS) + 0.5
    inner, outer = np.sqrt(place / _TURNS), np.sqrt(1 - place / _TURNS)
    one, other = 2 * np.pi * place / np.sqrt(2), 2 * np.pi * place / 1.533751168755204
    parts = inner * np.sin(one), inner * np.cos(one), outer * np.sin(other), outer * np.cos(other)
    return Rotation.from_quat(np.column_stack(parts)).as_matrix()


def _starting_poses(density: DensityMap, radius: float) -> Floats:
    """(n, 3, 4) in voxels: every turn at the density's centre, and all over it if it is larger than the model."""
    occupied = density.occupied
    centres = occupied.mean(axis=0)[None]
    offsets = np.linalg.norm(occupied - centres, axis=1)
    room = np.mean(offsets**2) - radius**2 - 3 * (_SHAPE_WIDTH / density.spacing) ** 2
    if room > (radius / 2) ** 2:
        within = occupied[offsets < 1.6 * np.sqrt(room)]
        cell = max(radius / 1.5, np.cbrt(len(within) / _MOST_CENTRES))
        cells, counts = np.unique(((within - centres) / cell).round(), axis=0, return_counts=True)
        centres = np.unique([*centres, *(centres + cell * cells[np.argsort(-counts)[:_MOST_CENTRES]])], axis=0)
    poses = np.empty((len(centres), _TURNS, 3, 4))
    poses[..., :3], poses[..., 3] = _turns(), centres[:, None]
    return poses.reshape(-1, 3, 4)


def _different(poses: Floats, radius: float, most: int) -> Floats:
    """The first few that are no near-copy of an earlier one."""
    places = (poses[: 20 * most] * [radius / 2, radius / 2, radius / 2, 1]).reshape(-1, 12)
    chosen: list[int] = []
    free = np.ones(len(places), bool)
    while free.any() and len(chosen) < most:
        chosen.append(int(free.argmax()))
        free &= np.linalg.norm(places - places[chosen[-1]], axis=1) > radius / 6
    return poses[chosen]


@kernel
def _climb(
    values: Floats, points: Floats, radius: float, reach: float, steps: int, poses: Floats, sums: Floats
) -> None:
    """Move each pose up the gradient of the density summed over the points. A step that loses is halved."""
    trial, pull, new_pull = np.empty((3, 4)), np.empty(6), np.empty(6)
    for index in range(len(poses)):
        pose, step = poses[index], reach
        sums[index] = _overlap(values, points, pose, pull)
        for _ in range(steps):
            force = pull[0] ** 2 + pull[1] ** 2 + pull[2] ** 2
            size = np.sqrt(force + 4 * (pull[3] ** 2 + pull[4] ** 2 + pull[5] ** 2) / radius**2)
            if size == 0:
                break
            # Half the turn, as a Gibbs vector, whose rotation needs no sine.
            share = 2 * step / size / radius**2
            u, v, w = share * pull[3], share * pull[4], share * pull[5]
            factor = 2 / (1 + u * u + v * v + w * w)
            for axis in range(3):
                x, y, z = pose[0, axis], pose[1, axis], pose[2, axis]
                a, b, c = v * z - w * y, w * x - u * z, u * y - v * x
                trial[0, axis] = x + factor * (a + v * c - w * b)
                trial[1, axis] = y + factor * (b + w * a - u * c)
                trial[2, axis] = z + factor * (c + u * b - v * a)
                trial[axis, 3] = pose[axis, 3] + step / size * pull[axis]
            total = _overlap(values, points, trial, new_pull)
            if total > sums[index]:
                sums[index] = total
                pull, new_pull = new_pull, pull
                for row in range(3):
                    for column in range(4):
                        pose[row, column] = trial[row, column]
            else:
                step /= 2


@kernel
def _overlap(values: Floats, points: Floats, pose: Floats, pull: Floats) -> float:
    """The density summed over the posed points, by trilinear interpolation. `pull` gets the force and the torque."""
    total = fx = fy = fz = tx = ty = tz = 0.0
    for point in range(len(points)):
        px, py, pz = points[point, 0], points[point, 1], points[point, 2]
        rx = pose[0, 0] * px + pose[0, 1] * py + pose[0, 2] * pz
        ry = pose[1, 0] * px + pose[1, 1] * py + pose[1, 2] * pz
        rz = pose[2, 0] * px + pose[2, 1] * py + pose[2, 2] * pz
        x, y, z = rx + pose[0, 3], ry + pose[1, 3], rz + pose[2, 3]
        if not (0 <= x < values.shape[0] - 1 and 0 <= y < values.shape[1] - 1 and 0 <= z < values.shape[2] - 1):
            continue
        i, j, k = int(x), int(y), int(z)
        x, y, z = x - i, y - j, z - k
        v00, v01, v10, v11 = values[i, j, k], values[i, j + 1, k], values[i + 1, j, k], values[i + 1, j + 1, k]
        d00, d01 = values[i, j, k + 1] - v00, values[i, j + 1, k + 1] - v01
        d10, d11 = values[i + 1, j, k + 1] - v10, values[i + 1, j + 1, k + 1] - v11
        v00, v01, v10, v11 = v00 + z * d00, v01 + z * d01, v10 + z * d10, v11 + z * d11
        near, far = v00 + y * (v01 - v00), v10 + y * (v11 - v10)
        gx, gy = far - near, (1 - x) * (v01 - v00) + x * (v11 - v10)
        gz = (1 - x) * (d00 + y * (d01 - d00)) + x * (d10 + y * (d11 - d10))
        total += near + x * gx
        fx, fy, fz = fx + gx, fy + gy, fz + gz
        tx, ty, tz = tx + ry * gz - rz * gy, ty + rz * gx - rx * gz, tz + rx * gy - ry * gx
    pull[0], pull[1], pull[2], pull[3], pull[4], pull[5] = fx, fy, fz, tx, ty, tz
    return total


def _side_by_side(density: DensityMap, points: Floats) -> tuple[Floats, Floats, Floats]:
    """The map and the model's own density in a box around (A, 3) points, and the box's first voxel in the map."""
    width = _ATOM_WIDTH * density.resolution / density.spacing
    margin, size = np.ceil(3 * width) + 1, np.array(density.values.shape)
    # A model may stick out of the map, where it meets solvent. Atoms that are further out gather at the box's edge.
    points = points.clip(-size / 2, 1.5 * size)
    corner = (np.floor(points.min(axis=0)) - margin).astype(int)
    shape = (np.ceil(points.max(axis=0)) + margin + 1).astype(int) - corner
    measured, modelled = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    low = corner.clip(0, size)
    high = (corner + shape).clip(low, size)
    if np.all(high > low):
        measured[tuple(map(slice, low - corner, high - corner))] = density.values[tuple(map(slice, low, high))]
    _spread_points(points - corner, modelled)
    # Spreading a point over eight voxels has a variance of a sixth.
    return measured, _blur(modelled, np.sqrt(max(width**2 - 1 / 6, 0.1))), corner


@kernel
def _spread_points(points: Floats, values: Floats) -> None:
    for point in range(len(points)):
        x, y, z = points[point, 0], points[point, 1], points[point, 2]
        for i in range(int(x), int(x) + 2):
            for j in range(int(y), int(y) + 2):
                for k in range(int(z), int(z) + 2):
                    values[i, j, k] += (1 - abs(x - i)) * (1 - abs(y - j)) * (1 - abs(z - k))


def _correlation(measured: Floats, modelled: Floats) -> float:
    """Pearson's, within the model's envelope."""
    inside = modelled > _ENVELOPE * np.square(modelled).sum() / modelled.sum()
    one, other = (each[inside] - each[inside].mean(dtype=float) for each in (measured, modelled))
    return float(one @ other / (np.sqrt((one @ one) * (other @ other)) or 1))


def _local_correlations(measured: Floats, modelled: Floats, places: Floats, width: float) -> Floats:
    """Pearson's, under a Gaussian window at each of the (L, 3) places."""
    from scipy.ndimage import gaussian_filter, map_coordinates

    measured = measured / (measured.std() or 1)
    moments = measured, modelled, measured**2, modelled**2, measured * modelled
    a, b, aa, bb, ab = (
        map_coordinates(gaussian_filter(each, width, truncate=2.5), places.T, order=1) for each in moments
    )
    return ((ab - a * b) / np.sqrt((aa - a * a).clip(min=1e-4) * (bb - b * b).clip(min=1e-12))).clip(-1, 1)
