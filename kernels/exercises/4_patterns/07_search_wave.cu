/*
# One wave of a search

*After week 9.*

A graph has `n` vertices, and `DEGREE` edges lead out of each. Row `u`
of `target` lists where those of vertex `u` lead.

A breadth-first search is under way. `level[v]` is the number of steps
to vertex `v`, or -1 if it has not been reached. The vertices whose
level is `wave` are the **frontier**.

Find what the next wave reaches. For each unreached vertex `v` that an
edge from the frontier leads to, store that edge's starting vertex in
`parent[v]`. If there are several, store the lowest. `parent` starts as
`n` everywhere, and all its other elements must stay so.

![Vertices 2 and 5 both reach vertex 7, and the lower one becomes its parent](figures/wave.svg)

There is a thread for each vertex, and a few to spare.

## Limits

The limit on loads lets each thread look at its own edges, but not
search through all the others.

## Hint 1

The table tells you where edges go, and not where they come from. So let
a thread stand for the start of an edge. Most threads have nothing to
do.

## Hint 2

Several threads may reach one vertex at the same time. A test such as
`if (u < parent[v])`, followed by a store, leaves a gap for another
thread. Which atomic function does both at once?

## Hint 3

If `level[u]` is `wave`, go through the targets `v` of `u`. Where
`level[v]` is -1, call `atomicMin(&parent[v], u)`.
*/

//> let n = simulated ? 300 : 10000
//> let wave = 2
//> cases n = 1, 129
//> cases wave = 1
//> buffer int target[n][DEGREE] = randint(0, n)
//> buffer int level[n] = max(-1, int(randint(-3, wave + 1)))
//> buffer int parent[n] = n
//> launch advance<<<ceil_div(n, 128), 128>>>( \
//>     target, level, parent, wave, n)
//> expect parent = level[i] < 0 ? first_to(i, target, level, wave, n) : n
//> require global_load_requests <= 30 * ceil_div(n, 32)

constexpr int DEGREE = 6;

__global__ void advance(const int* target, const int* level, int* parent,
                        int wave, int n) {
  // Your code here.
}

// The check.
__device__ int first_to(int v, const int* target, const int* level,
                        int wave, int n) {
  for (int u = 0; u < n; ++u)
    for (int e = 0; level[u] == wave && e < DEGREE; ++e)
      if (target[u * DEGREE + e] == v) return u;
  return n;
}
