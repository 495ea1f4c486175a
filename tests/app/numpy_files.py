"""NumPy's and Pillow's side of DataFilesTest: `write FOLDER`, then `check FOLDER`."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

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
# For each buffer: a file that is stored with this EXIF orientation.
PHOTOS = {f"png{tag}": (f"turned{tag}.png", tag) for tag in range(1, 9)}
PHOTOS["jpeg6"] = ("turned6.jpg", 6)
DEEP = np.arange(8 * 16, dtype=np.uint16).reshape(8, 16) * 511

SIX = np.arange(48).reshape(1, 2, 3, 2, 2, 2)
BODIES = np.zeros(
    5, np.dtype([("id", "i8"), ("at", "f8", 3), ("mass", "f2")], align=True)
)
BODIES["id"], BODIES["at"], BODIES["mass"] = range(5), GRID.reshape(8, 3)[:5], 1.5


def write_archives(folder: Path) -> list[str]:
    np.savez_compressed(folder / "both.npz", **{"deep6": SIX, "layer.0/bodies": BODIES})
    np.savez(folder / "one.npz", GRID / 4)
    return [
        "#include <cuda_fp8.h>",
        "struct Body { float3 at; __nv_fp8_e4m3 mass; short id; };",
        '//> buffer Body bodies[5] = load("both.npz:layer.0/bodies")',
        '//> buffer int deep6[1][2][3][2][2][2] = load("both.npz")',
        '//> buffer __nv_fp8x4_e4m3 small[2][3] = load("one.npz")',
        '//> buffer float rounded[24] = load("big.npy")',
    ]


def write_photos(folder: Path) -> list[str]:
    lines = []
    for name, (file, tag) in PHOTOS.items():
        exif = Image.Exif()
        exif[0x112] = tag
        Image.fromarray(PIXELS[..., :3]).save(folder / file, exif=exif, subsampling=0)
        size = "[16][8]" if tag > 4 else "[8][16]"
        lines.append(f'//> buffer uchar3 {name}{size} = load("{file}")')
    Image.fromarray(DEEP).save(folder / "deep.png")
    return [
        *lines,
        '//> buffer unsigned short deep[8][16] = load("deep.png")',
        '//> buffer unsigned char cut[8][16] = load("deep.png")',
    ]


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
    lines += write_archives(folder)
    lines += write_photos(folder) + [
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
    print(*ARRAYS, *PHOTOS, "rgba", "grey", "photo", "deep", "cut", end=" ")
    print("bodies", "deep6", "small")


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
    for name, (file, _) in PHOTOS.items():
        upright = np.asarray(ImageOps.exif_transpose(Image.open(folder / file)), int)
        assert np.abs(saved(name) - upright).max() <= (3 if "jpeg" in name else 0), name
    assert np.array_equal(saved("deep"), DEEP)
    assert np.array_equal(saved("cut"), DEEP >> 8)
    assert np.array_equal(saved("deep6"), SIX)
    assert np.allclose(saved("small"), GRID / 4, rtol=1 / 16, atol=0)
    for field in ("id", "at", "mass"):
        assert np.array_equal(saved("bodies")[field], BODIES[field]), field
    print("same")


{"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
