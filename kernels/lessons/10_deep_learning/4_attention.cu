/*
# Attention

<!-- open: variant stored, pane Counts -->

**Attention** is how a language model lets each word look at the others.
A word asks with a vector called its **query**. Each word also offers a
**key**, to be matched, and a **value**, to be passed on. All have $D$
numbers.

The score of query $i$ for key $j$ is their scaled dot product. Softmax
turns a query's scores into weights $w_{ij}$, which blend the values:

$$s_{ij} = \frac{q_i \cdot k_j}{\sqrt{D}} \quad\quad \text{out}_i = \sum_j w_{ij} v_j$$

`stored` has a kernel for each step, and passes a matrix of scores from
one to the next. That matrix has an entry for every pair of a query and
a key. On a GPU it takes 1 GiB here, while the inputs and the output
together take about 16 MiB.

![The scores are far larger than what goes in or comes out.](figures/attention.svg)

`fused` never stores a score. A thread goes through the keys with the
online softmax, and keeps the blend so far beside the sum so far. When
the largest score rises, it shrinks both by the same factor. It divides
just once, at the end. The result is the same but for rounding, it needs
no matrix, and it is about three times faster.

This is the idea of **FlashAttention**. Real models have a $D$ of 64 or
more, so their kernels also keep tiles of keys and values in shared
memory, and multiply them with the hardware that week 12 describes.

## Try this

- [ ] Note how many sectors each variant stores. Then change
  `simulated ? 32` to `simulated ? 64` and run, for twice the keys.
  Which number has grown?
  <!-- done: changed n and stored.global_store_sectors > 2048 -->
- [ ] Change `mix.at[d] * shrink` to `mix.at[d]` and run. Why is every
  wrong result too large, and none too small? Undo that.
  <!-- done: fused is wrong -->
- [ ] In the line of `q`, change `normal(0, 1)` to `0` and run. Look at
  `out` in the Buffers pane. Why are all of its rows the same?
  <!-- done: code has "q[m][D] = 0" and all is correct -->

## Hint 1

The weights add up to 1 only if `mix` and `sum` are relative to the same
largest score.

## Hint 2

A query of zeros gives every key the same score. What are the weights
then?
*/

// There are m queries, and n keys and values.
//> let m = simulated ? 128 : 1 << 18
//> let n = simulated ? 32 : 1024  // 1 to 1024
//> buffer float q[m][D] = normal(0, 1)
//> buffer float keys[n][D] = normal(0, 1)
//> buffer float values[n][D] = uniform(0, 1)
//> buffer float scores[n][m]
//> buffer float out[m][D]
//> scratch scores
//> variant stored
//> launch find_scores<<<m / 128, 128>>>(q, keys, scores, m, n)
//> launch softmax<<<m / 128, 128>>>(scores, m, n)
//> launch blend<<<m / 128, 128>>>(scores, values, out, m, n)
//> variant fused
//> launch fused<<<m / 128, 128>>>(q, keys, values, out, n)
//> expect out = attend(q + row * D, keys, values + col, n) rtol 1e-4

constexpr int D = 8;

// The D floats of one row. The alignment allows loads of 16 bytes.
struct alignas(16) Row { float at[D]; };
__device__ Row row_of(const float* x, int i) { return ((Row*)x)[i]; }

__device__ float score(Row query, Row key) {
  float sum = 0;
  for (int d = 0; d < D; ++d) sum += query.at[d] * key.at[d];
  return sum * (1 / sqrtf(D));
}

__global__ void fused(const float* q, const float* keys,
                      const float* values, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Row query = row_of(q, i), mix = {};
  float top = -1e30f, sum = 0;
  for (int j = 0; j < n; ++j) {
    float s = score(query, row_of(keys, j));
    float new_top = fmaxf(top, s);
    float shrink = expf(top - new_top), weight = expf(s - new_top);
    Row value = row_of(values, j);
    for (int d = 0; d < D; ++d)
      mix.at[d] = mix.at[d] * shrink + weight * value.at[d];
    sum = sum * shrink + weight;
    top = new_top;
  }
  for (int d = 0; d < D; ++d) out[i * D + d] = mix.at[d] / sum;
}

// Query i has column i of `scores`, so that accesses are coalesced.
__global__ void find_scores(const float* q, const float* keys,
                            float* scores, int m, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Row query = row_of(q, i);
  for (int j = 0; j < n; ++j)
    scores[j * m + i] = score(query, row_of(keys, j));
}

__global__ void softmax(float* scores, int m, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float top = -1e30f, sum = 0;
  for (int j = 0; j < n; ++j) {
    float s = scores[j * m + i], new_top = fmaxf(top, s);
    sum = sum * expf(top - new_top) + expf(s - new_top);
    top = new_top;
  }
  for (int j = 0; j < n; ++j)
    scores[j * m + i] = expf(scores[j * m + i] - top) / sum;
}

__global__ void blend(const float* weights, const float* values,
                      float* out, int m, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Row mix = {};
  for (int j = 0; j < n; ++j) {
    float weight = weights[j * m + i];
    Row value = row_of(values, j);
    for (int d = 0; d < D; ++d) mix.at[d] += weight * value.at[d];
  }
  for (int d = 0; d < D; ++d) out[i * D + d] = mix.at[d];
}

// The check.
__device__ float attend(const float* query, const float* keys,
                        const float* column, int n) {
  float above = 0, below = 0;
  for (int j = 0; j < n; ++j) {
    float dot = 0;
    for (int d = 0; d < D; ++d) dot += query[d] * keys[j * D + d];
    float e = expf(dot / sqrtf(D));
    above += e * column[j * D];
    below += e;
  }
  return above / below;
}
