#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>

#include <cstdio>
#include <cub/device/device_scan.cuh>

int main() {
  thrust::device_vector<int> values(5000);
  thrust::sequence(values.begin(), values.end());
  int* raw = thrust::raw_pointer_cast(values.data());
  size_t bytes = 0;
  cub::DeviceScan::InclusiveSum(nullptr, bytes, raw, raw, 100);
  thrust::device_vector<char> space(bytes);
  printf("%d\n", thrust::reduce(values.begin(), values.end()));
  cub::DeviceScan::InclusiveSum(thrust::raw_pointer_cast(space.data()), bytes, raw, raw, 100);
  printf("%d\n", int(values[99]));
}
