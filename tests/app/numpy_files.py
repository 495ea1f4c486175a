"""NumPy's and Pillow's side of DataFilesTest: `write FOLDER`, then `check FOLDER`."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

GRID = np.arange(24).reshape(2, 3, 4)
PIXELS = (np.arange(8 * 16 * 4).reshape(8, 16, 4) % 251).astype(np.uint8)

# For each buffer: its declaration, the array that is loaded, and the file's version.
ARRAYS = {
    "plain": ("float {}[2][3][4]", GRID.astype("<f4") / 3, (1, 0)),
    "big": ("double {}[2][3][4]", (GRID / 7).astype(">f8"), (2, 0)),
    "fortran": ("int {}[2][3][4]", np.asfortranarray(-GRID).astype(">i4"), (3, 0)),
    "halves": ("__half {}[24]", (GRID.ravel() / 3).astype("f2"), (1, 0)),
    "brains": ("__nv_bfloat16 {}[24]", GRID.ravel().astype("f4"), (1, 0)),
    "vectors": ("ulonglong2 {}[12]", ~GRID.reshape(12, 2).astype("u8"), (1, 0)),
    "flags": ("bool {}[24]", GRID.ravel() % 2 == 0, (1, 0)),
    "pairs": (
        "float2 {}[6][4]",
        np.asfortranarray(GRID.reshape(6, 4) * 1j + 1, ">c8"),
        (1, 0),
    ),
}


def write(folder: Path) -> None:
    lines = ["#include <cuda_bf16.h>", "#include <cuda_fp16.h>"]
    for name, (declaration, array, version) in ARRAYS.items():
        with open(folder / f"{name}.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)
        lines.append(f'//> buffer {declaration.format(name)} = load("{name}.npy")')
    Image.fromarray(PIXELS).save(folder / "rgba.png")
    Image.fromarray(PIXELS[..., 0]).save(folder / "grey.png")
    Image.new("RGB", (16, 8), (200, 100, 50)).save(
        folder / "flat.jpg", progressive=True
    )
    lines += [
        '//> buffer uchar4 rgba[8][16] = load("rgba.png")',
        '//> buffer float grey[8][16] = load("grey.png")',
        '//> buffer unsigned char photo[8][16][3] = load("flat.jpg")',
        '//> fill table = load("plain.npy")',
        "//> buffer float copied[2][3][4]",
        "//> launch copy<<<1, 24>>>(copied)",
        '//> expect copied = load("plain.npy") within 0',
        "__constant__ float table[24];",
        "__global__ void copy(float* out) { out[threadIdx.x] = table[threadIdx.x]; }",
    ]
    (folder / "load.cu").write_text("\n".join(lines))
    print(*ARRAYS, "rgba", "grey", "photo")


def check(folder: Path) -> None:
    def saved(name: str) -> np.ndarray:
        return np.load(folder / f"out_{name}.npy")

    for name, (_, array, _) in ARRAYS.items():
        wanted = np.stack([array.real, array.imag], -1) if name == "pairs" else array
        assert saved(name).dtype.itemsize == wanted.dtype.itemsize, name
        assert np.array_equal(saved(name), wanted), name
    assert np.array_equal(saved("rgba"), PIXELS)
    assert np.allclose(saved("grey"), PIXELS[..., 0] / 255, rtol=0, atol=1e-7)
    assert np.abs(saved("photo").astype(int) - (200, 100, 50)).max() <= 2
    print("same")


{"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
