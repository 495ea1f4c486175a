/*
# Graph traversal

<!-- open: variant frontier, pane Buffers -->

A **graph** is a set of **vertices** joined by **edges**. This one is a
town's street plan, and `edges` lists the four neighbours of each
crossing. **Breadth-first search** finds how many edges lie between a
start and every other vertex.

It works in **levels**. The vertices at distance $d$ are the
**frontier**, and their unseen neighbours get distance $d + 1$. A level
must end before the next begins, so each is one launch. The `repeat`
lines make that loop. A real program would stop at the first empty
frontier.

![The frontier at level 2, and the vertices that it finds.](figures/graph_traversal.svg)

`every_vertex` starts a thread for each vertex at each level, and nearly
all of them find that it is not their turn. Two threads may mark the
same neighbour at once. That race is harmless, as both write the same
value, and the `allow race` line says so.

`frontier` keeps the frontier in a list, so that it looks only at
vertices with work to do. Now a vertex must be added exactly once, which
takes two atomics:

- `atomicCAS(p, a, b)` stores `b` only if `*p` equals `a`, and returns
  the old value. So just one thread sees `UNSEEN`, and wins the vertex.
- `atomicAdd` returns the old value too. That gives the winner a place
  of its own in the next list.

On a large graph, `frontier` is several times faster.

## Try this

- [ ] Change `levels = 2 * side` to `levels = 6` and run. What shape has
  the search reached in the heat map, and why? Undo that.
  <!-- done: changed levels and frontier is wrong -->
- [ ] Change `simulated ? 24` to `simulated ? 48` and run. The graph has
  4 times the vertices. In the Counts pane, how much have each variant's
  instructions grown?
  <!-- done: changed side and all is correct -->
- [ ] Change `if (old == UNSEEN)` to `if (true)` and run, so that every
  neighbour is added to the list. What goes wrong? Undo that.
  <!-- done: frontier has out_of_bounds -->

## Hint 1

There are now twice as many levels too. One variant looks at each vertex
once, and the other once for each level.

## Hint 2

If each entry of a list adds four to the next, how long is the list
after six levels?
*/

//> let side = simulated ? 24 : 3000
//> let n = side * side
//> let levels = 2 * side
//> buffer int start[1] = randint(0, n)
//> buffer int edges[n][4] = neighbour(row, col, side)
//> buffer int distance[side][side] = i == start[0] ? 0 : UNSEEN
//> buffer int queue[n] = start[0]
//> buffer int next[n] = 0
//> buffer int sizes[levels + 1] = i == 0 ? 1 : 0
//> scratch queue, next, sizes
//> allow race in distance
//> variant every_vertex
//> repeat levels with level
//>   launch every_vertex<<<ceil_div(n, 256), 256>>>( \
//>     edges, distance, n, level)
//> end
//> variant frontier
//> repeat levels with level
//>   launch frontier<<<ceil_div(4 * side, 64), 64>>>( \
//>     edges, distance, queue, next, sizes, level)
//>   swap queue, next
//> end
//> expect distance = abs(row - start[0] / side) \
//>                 + abs(col - start[0] % side)
//> show distance as heatmap

constexpr int UNSEEN = -1, NO_EDGE = -1;

__global__ void every_vertex(const int* edges, int* distance, int n,
                             int level) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  if (v >= n || distance[v] != level) return;
  for (int k = 0; k < 4; ++k) {
    int w = edges[4 * v + k];
    if (w != NO_EDGE && distance[w] == UNSEEN) distance[w] = level + 1;
  }
}

__global__ void frontier(const int* edges, int* distance,
                         const int* queue, int* next, int* sizes,
                         int level) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < sizes[level]; i += gridDim.x * blockDim.x) {
    int v = queue[i];
    for (int k = 0; k < 4; ++k) {
      int w = edges[4 * v + k];
      if (w == NO_EDGE) continue;
      int old = atomicCAS(&distance[w], UNSEEN, level + 1);
      if (old == UNSEEN) {
        int place = atomicAdd(&sizes[level + 1], 1);
        next[place] = w;
      }
    }
  }
}

// The graph: each crossing is joined to the four around it.
__device__ int neighbour(int v, int k, int side) {
  int x = v % side + (k == 0) - (k == 1);
  int y = v / side + (k == 2) - (k == 3);
  bool inside = x >= 0 && x < side && y >= 0 && y < side;
  return inside ? y * side + x : NO_EDGE;
}
