// Either the views swap, or their buffers. One texture is fetched, and one sampled.
//> buffer float a[32] = i
//> buffer float b[32] = 0
//> texture from = a
//> texture spare = b
//> texture smooth = a, clamp
//> texture smooth_spare = b, clamp
//> surface to = b
//> surface back = a
//> variant views
//> repeat 2
//>   launch reverse<<<1, 32>>>(from, smooth, to)
//>   swap from, spare
//>   swap smooth, smooth_spare
//>   swap to, back
//> end
//> variant buffers
//> repeat 2
//>   launch reverse<<<1, 32>>>(from, smooth, to)
//>   swap a, b
//> end
//> expect b = 2 * (31 - i)
//> expect a = 4 * i
__global__ void reverse(cudaTextureObject_t from, cudaTextureObject_t smooth, cudaSurfaceObject_t to) {
  const int at = 31 - threadIdx.x;
  surf1Dwrite(tex1Dfetch<float>(from, at) + tex1D<float>(smooth, at + 0.5f), to, 4 * threadIdx.x);
}
