// First cause: uncoalesced
// The second kernel reads one 4-byte field from each 64-byte record.
//> let n = simulated ? 2048 : 1 << 23
//> buffer Body bodies[n] = Body{{1, 2, 3}, {0, 0, 0}, {0, 0, 0}, 1.0f, (float)(i % 50), {0, 0, 0, 0, 0}}
//> buffer float heat[n]
//> scratch heat
//> launch fill_value<<<n / 1024, 256>>>((float4*)heat, 20.0f)
//> launch add_charge_heat<<<n / 256, 256>>>(bodies, heat, 0.1f)
struct Body {
  float pos[3], vel[3], acc[3];
  float mass, charge;
  int tags[5];
};

__global__ void fill_value(float4* out, float v) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = make_float4(v, v, v, v);
}

__global__ void add_charge_heat(const Body* bodies, float* heat, float k) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float q = bodies[i].charge; // guilty
  heat[i] += k * q * q;
}
