"""Unlike kernels, each described once for Kernelpad and for the tools that it is compared with."""

from dataclasses import dataclass

SOURCE = """
#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
KERNEL add(const float* a, const float* b, float* c) { c[INDEX] = a[INDEX] + b[INDEX]; }
KERNEL saxpy(const float* x, float* y) { y[INDEX] += 0.5f * x[INDEX]; }
KERNEL negate(float* x) { x[INDEX] = -x[INDEX]; }
KERNEL gather(const float* a, const int* at, float* c) { c[INDEX] = a[at[INDEX]]; }
KERNEL histogram(const int* values, int* bins) { atomicAdd(bins + values[INDEX], 1); }
KERNEL total(const float* a, float* sum) {
  float x = a[INDEX];
  for (int d = 16; d > 0; d /= 2) x += __shfl_xor_sync(~0u, x, d);
  if (threadIdx.x % 32 == 0) atomicAdd(sum + blockIdx.x % 64 * 32, x);
}
KERNEL iterate(float* out, int rounds) {
  float x = INDEX;
  for (int k = 0; k < rounds; ++k) x = x * 0.999f + 0.5f;
  out[INDEX] = x;
}
KERNEL exponentials(double* out, int rounds) {
  double x = INDEX;
  for (int k = 0; k < rounds; ++k) x = exp(-x);
  out[INDEX] = x;
}
__device__ float dot(const float* a, int row, int column, int n) {
  float sum = 0;
  for (int j = 0; j < n; ++j) sum += a[row * n + j] * a[j * n + column];
  return sum;
}
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)
KERNEL square(const float* a, float* c, int n) { c[ROW * n + INDEX] = dot(a, ROW, INDEX, n); }
KERNEL add_square(const float* a, float* c, int n) { c[ROW * n + INDEX] += dot(a, ROW, INDEX, n); }
KERNEL transpose(const float* a, float* c, int n) { c[INDEX * n + ROW] = a[ROW * n + INDEX]; }
KERNEL tiled_transpose(const float* a, float* c, int n) {
  __shared__ float tile[16][17];
  tile[threadIdx.y][threadIdx.x] = a[ROW * n + INDEX];
  __syncthreads();
  c[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + threadIdx.x] =
      tile[threadIdx.x][threadIdx.y];
}
"""


@dataclass
class Buffer:
    count: int
    # Its values are random, from 0 up to this; all are 0 for 0.
    below: int = 0
    type: str = "float"

    def line(self, name):
        random = "randint" if self.type == "int" else "uniform"
        value = f"{random}(0, {self.below})" if self.below else "0"
        return f"//> buffer {self.type} {name}[{self.count}] = {value}\n"


@dataclass
class Case:
    name: str
    kernel: str
    grid: tuple
    block: tuple
    # Buffers and ints.
    arguments: tuple

    def experiment(self):
        lines, words = "", []
        for at, argument in enumerate(self.arguments):
            is_buffer = isinstance(argument, Buffer)
            words.append(f"b{at}" if is_buffer else str(argument))
            lines += argument.line(words[-1]) if is_buffer else ""
        shape = f"dim3{(*self.grid, 1)}, dim3{(*self.block, 1)}"
        return f"{lines}//> launch {self.kernel}<<<{shape}>>>({', '.join(words)})\n{SOURCE}"


def line(name, kernel, threads, *arguments):
    return Case(name, kernel, (threads // 256,), (256,), arguments)


def matrix(name, kernel, n, outputs=0):
    arguments = (Buffer(n * n, 1), Buffer(outputs or n * n), n)
    return Case(name, kernel, (n // 16, n // 16), (16, 16), arguments)


def add(bits):
    n = 1 << bits
    return line(f"Add 2^{bits}", "add", n, Buffer(n, 1), Buffer(n, 1), Buffer(n))


def negate(mebibytes):
    n = mebibytes * M // 4
    return line(f"Negate {mebibytes} MiB in place", "negate", n, Buffer(n, 1))


M = 1 << 20
CASES = [
    add(16),
    add(20),
    add(26),
    line("saxpy 4 MiB in place", "saxpy", M, Buffer(M, 1), Buffer(M, 1)),
    line("saxpy 24 MiB in place", "saxpy", 6 * M, Buffer(6 * M, 1), Buffer(6 * M, 1)),
    negate(16),
    negate(32),
    negate(256),
    matrix("Product 256, output of 64 MiB", "square", 256, 16 * M),
    matrix("The same, added in place", "add_square", 256, 16 * M),
    matrix("Product 2304", "square", 2304),
    matrix("Naive transpose 4096", "transpose", 4096),
    matrix("Tiled transpose 4096", "tiled_transpose", 4096),
    line(
        "Gather 2^22",
        "gather",
        4 * M,
        Buffer(M, 1),
        Buffer(4 * M, M, "int"),
        Buffer(4 * M),
    ),
    line(
        "Histogram by atomics",
        "histogram",
        M,
        Buffer(M, 256, "int"),
        Buffer(256, 0, "int"),
    ),
    line("Sum by shuffles and atomics", "total", 4 * M, Buffer(4 * M, 1), Buffer(2048)),
    line("FP32 loop", "iterate", M, Buffer(M), 256),
    line("FP64 exponentials", "exponentials", M, Buffer(M, 0, "double"), 512),
]
