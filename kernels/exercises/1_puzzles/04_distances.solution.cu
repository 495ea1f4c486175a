/*
# A table of distances

The output decides what a thread does: it owns one entry, and fetches
whatever that entry needs. Many threads read the same home or shop. That
is safe, because only writes can clash.
*/

//> let homes = simulated ? 20 : 2000
//> let shops = simulated ? 70 : 3000
//> cases homes = 9
//> cases shops = 1, 31
//> let across = ceil_div(shops, 32)
//> let down = ceil_div(homes, 8)
//> buffer float home[homes] = uniform(0, 100)
//> buffer float shop[shops] = i == 5 ? home[0] : uniform(0, 100)
//> buffer float distance[homes][shops]
//> launch table<<<dim3(across, down), dim3(32, 8)>>>( \
//>     home, shop, distance, homes, shops)
//> expect distance = fabsf(home[row] - shop[col])
//> require global_store_requests <= 24 * across * down

__global__ void table(const float* home, const float* shop,
                      float* distance, int homes, int shops) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < homes && col < shops)
    distance[row * shops + col] = fabsf(home[row] - shop[col]);
}
