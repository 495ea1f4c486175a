// Memory and views that the launch lines do not name: through a table, a macro, and a surface that
// is only read. Here sm_count is the file's own.
//> let sm_count = 3
//> buffer float a[4][8] = i
//> buffer float* table[1] = const_cast<float*>(a)
//> buffer float seen[4][8]
//> texture image = a
//> surface canvas = a
//> launch bump<<<4, 8>>>(table, sm_count)
//> launch look<<<4, 8>>>(ARGUMENTS)
//> launch halve<<<4, 8>>>(canvas, a)
//> expect seen = i + 3
//> expect a = (i + 3) / 2.0
#define ARGUMENTS image, seen
__global__ void bump(float** table, float by) { table[0][blockIdx.x * 8 + threadIdx.x] += by; }
__global__ void look(cudaTextureObject_t image, float* seen) {
  seen[blockIdx.x * 8 + threadIdx.x] = tex2D<float>(image, threadIdx.x, blockIdx.x);
}
__global__ void halve(cudaSurfaceObject_t canvas, float* a) {
  a[blockIdx.x * 8 + threadIdx.x] = surf2Dread<float>(canvas, 4 * threadIdx.x, blockIdx.x) / 2;
}
