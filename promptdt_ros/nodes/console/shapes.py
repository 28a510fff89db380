"""Triangle meshes of simple solids, and the form in which the page takes a mesh."""

import base64
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np


class Mesh(NamedTuple):
    vertices: np.ndarray  # (n, 3) m
    faces: np.ndarray  # (m, 3) indices

    def moved(self, rotation: np.ndarray, shift: np.ndarray) -> "Mesh":
        return Mesh(self.vertices @ rotation.T + shift, self.faces)

    def part(self, body: int, colour: Sequence[float], name: str = "") -> dict[str, Any]:
        """This mesh, fixed to the frame with the index `body`."""
        return {
            "name": name,
            "body": body,
            "colour": [float(value) for value in colour[:3]],
            "vertices": base64.b64encode(self.vertices.astype("<f4").tobytes()).decode(),
            "faces": base64.b64encode(self.faces.astype("<u4").tobytes()).decode(),
        }


def box(half_sizes: np.ndarray) -> Mesh:
    prism = cylinder(np.sqrt(2), 1.0, sides=4)
    return Mesh(prism.vertices * half_sizes, prism.faces)


def cylinder(radius: float, half_length: float, sides: int = 24) -> Mesh:
    return _lathe(np.array([0, 1, 1, 0]) * radius, np.array([-1, -1, 1, 1]) * half_length, sides)


def capsule(radius: float, half_length: float) -> Mesh:
    """A sphere, if it has no length."""
    slopes = np.linspace(-np.pi / 2, np.pi / 2, 12)
    heights = radius * np.sin(slopes) + half_length * np.sign(slopes)
    return _lathe(radius * np.cos(slopes), heights, 24)


def along(mesh: Mesh, axis: np.ndarray, centre: np.ndarray) -> Mesh:
    """`mesh`, with its z turned to lie along `axis` (3,), one way or the other."""
    return mesh.moved(np.linalg.svd(axis[None])[2][::-1].T, centre)


def _lathe(radii: np.ndarray, heights: np.ndarray, sides: int) -> Mesh:
    """An outline, turned about z."""
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    rings = np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles)), heights[:, None]
    index = np.arange(len(radii) * sides).reshape(-1, sides)
    beside = np.roll(index, -1, axis=1)
    corners = [index[:-1], beside[:-1], beside[1:], index[:-1], beside[1:], index[1:]]
    vertices = np.stack(np.broadcast_arrays(*rings), axis=-1)
    return Mesh(vertices.reshape(-1, 3), np.stack(corners, axis=-1).reshape(-1, 3))
