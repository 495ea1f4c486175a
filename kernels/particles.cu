// Particles that fall and bounce, kept as an array of structs.
//
// An expect line on a struct checks each member by its own type: the floats within a tolerance, and
// the counter exactly. Padding is ignored. The Buffers pane shows any one member as a picture.

struct Particle {
  float3 position;
  float3 velocity;
  unsigned short bounces;
};

//> let n = simulated ? 1000 : 10000000
//> let dt = 0.05f
//> buffer Particle before[n] = {{uniform(-1, 1), uniform(0, 2), uniform(-1, 1)}, \
//>                              {normal(0, 1), normal(0, 3), normal(0, 1)}, 0}
//> buffer Particle after[n]
//> launch advance<<<ceil_div(n, 256), 256>>>(before, after, dt, n)
//> expect after = moved(before[i], dt)
//> work bytes = 2 * sizeof(Particle) * n

__device__ Particle moved(Particle p, float dt) {
  p.velocity.y -= 9.81f * dt;
  p.position = {p.position.x + p.velocity.x * dt, p.position.y + p.velocity.y * dt,
                p.position.z + p.velocity.z * dt};
  if (p.position.y < 0) {
    p.position.y = -p.position.y;
    p.velocity.y = -p.velocity.y;
    ++p.bounces;
  }
  return p;
}

// Try leaving out a member, or giving one a wrong value. The result names it.
__global__ void advance(const Particle* before, Particle* after, float dt, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const Particle p = before[i];
  const float speed = p.velocity.y - 9.81f * dt;
  const float height = p.position.y + speed * dt;
  const bool lands = height < 0;
  after[i].position = {p.position.x + p.velocity.x * dt, fabsf(height),
                       p.position.z + p.velocity.z * dt};
  after[i].velocity = {p.velocity.x, lands ? -speed : speed, p.velocity.z};
  after[i].bounces = p.bounces + lands;
}
