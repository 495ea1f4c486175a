// Correct kernels, whose output is compared with a GPU's.

namespace cg = cooperative_groups;
#pragma nv_diag_suppress static_var_with_dynamic_init

// Each turn reads what another block wrote in the last. N(0) leaves out the first or second sync.
KERNEL(grid_sync) {
  cg::grid_group grid = cg::this_grid();
  const int count = grid.size();
  unsigned value = in[I];
  for (int turn = 0; turn < 3; ++turn) {
    out[I] = value;  // publishes
    if (N(0) != 1 && (N(0) != 3 || blockIdx.x != 2)) grid.sync();  // syncs
    value = value * 3 + out[(I + 100) % count];  // neighbour
    if (N(0) != 2 && N(0) != 3) grid.sync();
  }
  out[count + I] = value;
}

KERNEL(cluster_registers) {
  unsigned* mine = out + 20 * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z));
  unsigned stated;
  asm("{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }" : "=r"(stated));
  const unsigned values[] = {
      SPECIAL("clusterid.x"), SPECIAL("clusterid.y"), SPECIAL("clusterid.z"), SPECIAL("nclusterid.x"),
      SPECIAL("nclusterid.y"), SPECIAL("nclusterid.z"), SPECIAL("cluster_ctaid.x"), SPECIAL("cluster_ctaid.y"),
      SPECIAL("cluster_ctaid.z"), SPECIAL("cluster_nctaid.x"), SPECIAL("cluster_nctaid.y"),
      SPECIAL("cluster_nctaid.z"), SPECIAL("cluster_ctarank"), SPECIAL("cluster_nctarank"), stated};
  for (int k = 0; k < 15; ++k) mine[k] = values[k];
  __shared__ unsigned word;
  word = blockIdx.x + 10 * blockIdx.y + 100 * blockIdx.z;
  SYNC_CLUSTER();
  mine[15] = *cg::this_cluster().map_shared_rank(&word, (values[12] + 1) % values[13]);
  SYNC_CLUSTER();
}

extern "C" __global__ void __cluster_dims__(4, 1, 1) distributed_memory(PARAMETERS) {
  __shared__ unsigned bins[64], box[128], flag;
  cg::cluster_group cluster = cg::this_cluster();
  const unsigned rank = cluster.block_rank(), next = (rank + 1) % 4;
  bins[T % 64] = flag = 0;
  cluster.sync();
  atomicAdd(cluster.map_shared_rank(bins, in[I] % 4) + in[I] / 4 % 64, 1);
  PTX("red.relaxed.cluster.shared::cluster.add.u32 [%0], %1;" :: "r"(inBlock(bins + 1, 2)), "r"(T));
  unsigned old;
  PTX("atom.shared::cluster.add.u32 %0, [%1], 256;" : "=r"(old) : "r"(inBlock(bins + 2, next)));
  PTX("st.shared::cluster.u32 [%0], %1;" :: "r"(inBlock(box + 127 - T, next)), "r"(in[I]));
  // A flag hands the box over, with no barrier of the cluster.
  __syncthreads();
  if (T == 0) PTX("st.release.cluster.shared::cluster.u32 [%0], 1;" :: "r"(inBlock(&flag, next)));
  for (unsigned seen = 0; seen == 0;) PTX("ld.acquire.cluster.shared.u32 %0, [%1];" : "=r"(seen) : "r"(S(&flag)));
  out[I] = box[T];
  BARE("fence.acq_rel.cluster; barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.acquire.aligned;");
  unsigned far, owner;
  PTX("ld.shared::cluster.u32 %0, [%1];" : "=r"(far) : "r"(inBlock(bins + T % 64, T % 4)));
  asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(owner) : "r"(inBlock(bins, T % 4)));
  unsigned* other = cluster.map_shared_rank(box, T % 4);
  out[1024 + I] = far + other[T];
  out[2048 + I] = owner + 4 * cluster.query_shared_rank(other) + 16 * cluster.query_shared_rank(box) +
                  64 * __isCtaShared(other) + 128 * __isClusterShared(other) + 256 * (other == box);
  cluster.sync();
}

#define ASK(instruction, ...) [&] { unsigned yes; \
  PTX("{ .reg .pred p; " instruction " p, [%1], %2; selp.u32 %0, 1, 0, p; }" : "=r"(yes) : __VA_ARGS__); return yes; }()

// One thread takes a barrier through its phases, and notes after each step which is over.
KERNEL(barrier_states) {
  __shared__ u64 bar;
  u64 token;
  const auto note = [&] {
    *out++ = 4 + ASK("mbarrier.test_wait.parity.shared.b64", "r"(S(&bar)), "r"(0)) +
             2 * ASK("mbarrier.test_wait.parity.acquire.cta.b64", "l"(&bar), "r"(1));
  };
  INIT(&bar, 5);
  note();
  PTX("mbarrier.arrive.noComplete.shared.b64 %0, [%1], 2;" : "=l"(token) : "r"(S(&bar)));
  PTX("mbarrier.pending_count.b64 %0, %1;" : "=r"(*out++) : "l"(token));
  *out++ = ASK("mbarrier.test_wait.shared.b64", "r"(S(&bar)), "l"(token));
  PTX("mbarrier.arrive_drop.b64 _, [%0];" :: "l"(&bar));
  PTX("mbarrier.expect_tx.relaxed.cta.shared.b64 [%0], 48;" :: "r"(S(&bar)));
  PTX("mbarrier.arrive.release.cta.shared.b64 _, [%0], 2;" :: "r"(S(&bar)));
  note();
  PTX("mbarrier.complete_tx.relaxed.cta.shared.b64 [%0], 16;" :: "r"(S(&bar)));
  note();
  PTX("mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [%0], 32;" :: "r"(S(&bar)));
  note();
  *out++ = ASK("mbarrier.try_wait.shared.b64", "r"(S(&bar)), "l"(token));
  PTX("mbarrier.arrive_drop.noComplete.shared.b64 %0, [%1], 1;" : "=l"(token) : "r"(S(&bar)));
  PTX("mbarrier.pending_count.b64 %0, %1;" : "=r"(*out++) : "l"(token));
  for (int k = 0; k < 7; ++k) {
    ARRIVE(&bar);
    note();
  }
  *out++ = ASK("mbarrier.try_wait.parity.acquire.cluster.shared.b64", "r"(S(&bar)), "r"(1));
  PTX("mbarrier.inval.shared.b64 [%0];" :: "r"(S(&bar)));
  INIT(&bar, 3);
  note();
  PTX("mbarrier.arrive_drop.expect_tx.shared.b64 _, [%0], 8;" :: "r"(S(&bar)));
  PTX("mbarrier.arrive_drop.release.cluster.shared::cluster.b64 _, [%0], 1;" :: "r"(inBlock(&bar, 0)));
  PTX("mbarrier.arrive.expect_tx.b64 %0, [%1], 4;" : "=l"(token) : "l"(&bar));
  note();
  PTX("mbarrier.complete_tx.b64 [%0], 12;" :: "l"(&bar));
  PTX("{ .reg .pred p; mbarrier.try_wait.b64 p, [%1], %2, 1000; selp.u32 %0, 1, 0, p; }" : "=r"(*out++) : "l"(&bar), "l"(token));
  PTX("cp.async.mbarrier.arrive.shared.b64 [%0]; cp.async.wait_all;" :: "r"(S(&bar)));
  note();
  PTX("mbarrier.arrive" NEWER(".relaxed.cta", "") ".shared.b64 _, [%0];" :: "r"(S(&bar)));
  WAIT(&bar, 1);
  PTX("mbarrier.inval.b64 [%0]; mbarrier.init.b64 [%0], 1;" :: "l"(&bar));
  note();
}

KERNEL(copies_between_blocks) {
  __shared__ alignas(16) unsigned from[128], to[128], sums[128], stored[128][4], cast[256];
  __shared__ u64 bar, back;
  const unsigned rank = SPECIAL("cluster_ctarank"), other = rank ^ 1;
  from[T] = in[I];
  sums[T] = T;
  if (T == 0) INIT(&bar, 2);
  if (T == 0) INIT(&back, 128);
  BARE("fence.mbarrier_init.release.cluster;");
  FENCE_PROXY();
  SYNC_CLUSTER();
  const unsigned theirs = inBlock(&bar, other);
  if (T == 0) {
    EXPECT(&bar, 1024 + 2048 + 512);
    PTX("mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64 _, [%0], 1024;" :: "r"(theirs));
    PTX("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], 512, [%2];"
        :: "r"(inBlock(to, other)), "r"(S(from)), "r"(theirs));
    PTX("cp.reduce.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes.add.u32 [%0], [%1], 512, [%2];"
        :: "r"(inBlock(sums, other)), "r"(S(from)), "r"(theirs));
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 512, [%2], %3;"
        :: "r"(S(cast + 128 * rank)), "l"(in + 1024 + 128 * blockIdx.x), "r"(S(&bar)), "h"((unsigned short)3));
  }
  PTX("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, 3, %1}, [%3];"
      :: "r"(inBlock(stored[T], other)), "r"(in[I + 7]), "r"(T), "r"(theirs));
  PTX("red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2];"
      :: "r"(inBlock(sums + T / 2, other)), "r"(T), "r"(theirs));
  WAIT(&bar, 0);
  out[I] = to[T] + 3 * sums[T] + 5 * cast[T] + 7 * cast[128 + T];
  out[512 + I] = stored[T][0] + stored[T][1] * stored[T][2] - 9 * stored[T][3];
  PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" :: "r"(inBlock(&back, other)));
  WAIT(&back, 0);
}

// Each form has 512 bytes of the other block, which start as other numbers.
KERNEL(updates_between_blocks) {
  __shared__ alignas(16) unsigned from[128], to[40][128];
  __shared__ u64 bar;
  for (int k = T; k < 40 * 128; k += 32) to[k / 128][k % 128] = in[k];
  for (int k = T; k < 128; k += 32) from[k] = in[8192 + 128 * blockIdx.x + k];
  if (T == 0) INIT(&bar, 32);
  FENCE_PROXY();
  SYNC_CLUSTER();
  const unsigned other = SPECIAL("cluster_ctarank") ^ 1, theirs = inBlock(&bar, other), word = from[T];
  const u64 wide = ((const u64*)from)[T];
  unsigned place = inBlock(to, other) + 16 * T;
#define SEND(bytes, text, ...) \
  PTX("mbarrier.expect_tx.relaxed.cluster.shared::cluster.b64 [%0], %1;" :: "r"(theirs), "n"(bytes)); \
  PTX(text :: "r"(place += 512), "r"(theirs), __VA_ARGS__);
#define REPORTS ".mbarrier::complete_tx::bytes."
#define BULK(form) SEND(16, "cp.reduce.async.bulk.shared::cluster.shared::cta" REPORTS form " [%0], [%2], 16, [%1];", "r"(S(from + 4 * T)))
#define RED(form) SEND(4, "red.async.relaxed.cluster.shared::cluster" REPORTS form " [%0], %2, [%1];", "r"(word))
#define PUT(bytes, form, values, ...) SEND(bytes, "st.async.shared::cluster" REPORTS form " [%0], " values ", [%1];", __VA_ARGS__)
#define SHARED_REDUCTIONS(DO) DO("add.u32") DO("add.s32") DO("min.u32") DO("min.s32") DO("max.u32") DO("max.s32") \
  DO("inc.u32") DO("dec.u32") DO("and.b32") DO("or.b32") DO("xor.b32")
  SHARED_REDUCTIONS(BULK) BULK("add.u64") SHARED_REDUCTIONS(RED)
  SEND(8, "red.async.relaxed.cluster.shared::cluster" REPORTS "add.u64 [%0], %2, [%1];", "l"(wide))
  PUT(4, "b32", "%2", "r"(word)) PUT(4, "u32", "%2", "r"(word)) PUT(4, "s32", "%2", "r"(word))
  PUT(8, "b64", "%2", "l"(wide)) PUT(8, "u64", "%2", "l"(wide)) PUT(8, "s64", "%2", "l"(wide))
  PUT(4, "f32", "%2", "f"(float(T))) PUT(8, "f64", "%2", "d"(double(T)))
  PUT(8, "v2.u32", "{%2, %3}", "r"(word), "r"(T)) PUT(16, "v2.b64", "{%2, %3}", "l"(wide), "l"(~wide))
  PUT(16, "v4.f32", "{%2, %3, %3, %2}", "f"(float(T)), "f"(float(word)))
  u64 generic, mapped;
  unsigned owner;
  asm("cvta.shared::cluster.u64 %0, %1;" : "=l"(generic) : "l"(u64(place += 512)));
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(&bar), "r"(other));
  asm("getctarank.u64 %0, %1;" : "=r"(owner) : "l"(generic));
  PTX("mbarrier.expect_tx.relaxed.cluster.shared::cluster.b64 [%0], 4;" :: "r"(theirs));
  PTX("st.async" REPORTS "b32 [%0], %1, [%2];" :: "l"(generic), "r"(owner), "l"(mapped));
  asm("cvta.to.shared::cluster.u64 %0, %0;" : "+l"(mapped));
  PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" :: "l"(mapped));
  WAIT(&bar, 0);
  for (int k = T; k < 40 * 128; k += 32) out[40 * 128 * blockIdx.x + k] = to[k / 128][k % 128];
  SYNC_CLUSTER();
}

// Each form has 512 bytes of the output, which start as other numbers. N(0) is a mask for all of them.
KERNEL(vector_atomics) {
  for (int k = 0; k < 40 * 4; ++k) out[k / 4 * 128 + 4 * T + k % 4] = in[32 * k + T] & N(0);
  const unsigned a = in[8192 + T] & N(0), b = in[8224 + T] & N(0), c = in[8256 + T] & N(0), d = in[8288 + T] & N(0);
  unsigned* mine = out + 4 * T + N(1);
#define UPDATE(text) PTX("{ .reg .b16 h<8>; .reg .b32 w<4>; mov.b32 w0, %1; mov.b32 w1, %2; mov.b32 w2, %3; mov.b32 w3, %4;" \
  "mov.b32 {h0, h1}, w0; mov.b32 {h2, h3}, w1; mov.b32 {h4, h5}, w2; mov.b32 {h6, h7}, w3;" text "}" :: "l"(mine += 128), "r"(a), "r"(b), "r"(c), "r"(d));
#define HALVES(type) UPDATE("red.global.add.noftz.v2." type " [%0], {h0, h1};") UPDATE("red.global.add.noftz.v4." type " [%0], {h0, h1, h2, h3};") \
  UPDATE("red.global.add.noftz.v8." type " [%0], {h0, h1, h2, h3, h4, h5, h6, h7};") \
  UPDATE("red.global.add.noftz.v2." type "x2 [%0], {w0, w1};") UPDATE("red.global.add.noftz.v4." type "x2 [%0], {w0, w1, w2, w3};") \
  UPDATE("red.global.min.noftz.v4." type " [%0], {h0, h1, h2, h3};") UPDATE("red.global.max.noftz.v2." type " [%0], {h0, h1};") \
  UPDATE("red.global.min.noftz.v2." type "x2 [%0], {w0, w1};") UPDATE("red.global.max.noftz.v4." type "x2 [%0], {w0, w1, w2, w3};") \
  UPDATE("atom.global.add.noftz.v2." type " {h2, h3}, [%0], {h0, h1}; st.v2.b16 [%0 + 8], {h2, h3};")
  UPDATE("red.global.add.v2.f32 [%0], {w0, w1};")  // updates
  UPDATE("red.global.add.v4.f32 [%0], {w0, w1, w2, w3};")
  UPDATE("atom.global.add.v2.f32 {w0, w1}, [%0], {w1, w0}; st.v2.b32 [%0 + 8], {w0, w1};")
  HALVES("f16") HALVES("bf16")
}

// Each reduction has 256 bytes of the output, which start as other numbers. N(0) makes them finite.
KERNEL(bulk_reductions) {
  __shared__ alignas(16) unsigned tile[64];
  __shared__ u64 bar;
  for (int k = T; k < 28 * 64; k += 64) out[k] = in[k] & N(0);
  if (T == 0) {
    INIT(&bar, 1);
    FENCE_PROXY();
    PTX("cp.async.bulk.prefetch.L2.global [%0], 256;" :: "l"(in + 4096));
    PTX("cp.async.bulk." NEWER("shared::cta", "shared::cluster") ".global.mbarrier::complete_tx::bytes.L2::cache_hint [%0], [%1], 256, [%2], %3;"
        :: "r"(S(tile)), "l"(in + 4096), "r"(S(&bar)), "l"(0x1000000000000000ull));
    EXPECT(&bar, 256);
  }
  __syncthreads();
  WAIT(&bar, 0);
  tile[T] &= N(0);
  __threadfence();
  FENCE_PROXY();
  __syncthreads();
  if (T != 0) return;
#define REDUCE(form) PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group." form " [%0], [%1], 256;" :: "l"(out += 64), "r"(S(tile)));
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 240;" :: "l"(out), "r"(S(tile)));
#define EXTREMES(type) REDUCE("min." type) REDUCE("max." type)
#define BITWISE(type) REDUCE("and." type) REDUCE("or." type) REDUCE("xor." type)
  REDUCE("add.u32") REDUCE("add.s32") REDUCE("add.u64") REDUCE("add.f32") REDUCE("add.f64")
  REDUCE("add.noftz.f16") REDUCE("add.noftz.bf16") REDUCE("inc.u32") REDUCE("dec.u32")
  EXTREMES("u32") EXTREMES("s32") EXTREMES("u64") EXTREMES("s64") EXTREMES("f16") EXTREMES("bf16")
  BITWISE("b32") BITWISE("b64")
  FINISH_STORES();
}

__constant__ Map constantMap;

// N(0) is the rank, N(1) the bytes, N(2) the tile's offset, and the coordinates follow.
#define TENSOR(start, before, after, ...)                                                                  \
  switch (N(0) % 8) {                                                                                      \
    case 1: PTX(start("1d") before "[%0, {%1}]" after :: COORDINATES, __VA_ARGS__); break;                 \
    case 2: PTX(start("2d") before "[%0, {%1, %2}]" after :: COORDINATES, __VA_ARGS__); break;             \
    case 3: PTX(start("3d") before "[%0, {%1, %2, %3}]" after :: COORDINATES, __VA_ARGS__); break;         \
    case 4: PTX(start("4d") before "[%0, {%1, %2, %3, %4}]" after :: COORDINATES, __VA_ARGS__); break;     \
    case 5: PTX(start("5d") before "[%0, {%1, %2, %3, %4, %5}]" after :: COORDINATES, __VA_ARGS__); break; \
  }
#define COORDINATES "l"(used), "r"(N(3)), "r"(N(4)), "r"(N(5)), "r"(N(6)), "r"(N(7))
#define LOAD(rank) "cp.async.bulk.tensor." rank ".shared::cluster.global.tile.mbarrier::complete_tx::bytes"
#define MULTICAST(rank) LOAD(rank) ".multicast::cluster.L2::cache_hint"
#define STORE(rank) "cp.async.bulk.tensor." rank ".global.shared::cta.bulk_group"
#define OWN(rank) "cp.async.bulk.tensor." rank "." NEWER("shared::cta", "shared::cluster") ".global.mbarrier::complete_tx::bytes"
#define ADD(rank) "cp.reduce.async.bulk.tensor." rank ".global.shared::cta.add.tile.bulk_group"

// N(0) / 8 says where the map is: 0 in the parameter, 1 in constant memory, 2 in global memory with
// changes, 3 in bytes that hold none, and 4 in global memory with other changes.
KERNEL(tensor_load) {
  __shared__ Map changed;
  __shared__ u64 bar;
  unsigned* tile = alignedShared();
  for (int k = T; k < 1024; k += 32) tile[k] = 0x01010101;
  const void* used = N(0) / 8 == 0 ? &map : N(0) / 8 == 1 ? &constantMap : (const Map*)in;
  if (N(0) / 8 == 2 || N(0) / 8 == 4) {
    used = out + 4096;
    ((unsigned*)&changed)[T] = ((const unsigned*)&map)[T];
    __syncwarp();
    if (T == 0 && N(0) / 8 == 4) {
      PTX("tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 1, 5;" :: "r"(S(&changed)));
      PTX("tensormap.replace.tile.swizzle_mode.shared::cta.b1024.b32 [%0], 2;" :: "r"(S(&changed)));
      PTX("tensormap.replace.tile.elemtype.b1024.b32 [%0], 2;" :: "l"(&changed));
      PTX("tensormap.replace.tile.rank.shared::cta.b1024.b32 [%0], 1;" :: "r"(S(&changed)));
    } else if (T == 0) {
      PTX("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;" :: "r"(S(&changed)), "l"(in + 64));
      PTX("tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%0], 1, 7;" :: "r"(S(&changed)));
      PTX("tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%0], 0, %1;" :: "r"(S(&changed)), "l"(512ull));
    }
    __syncwarp();
    PTX("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
        :: "l"(used), "r"(S(&changed)));
    PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" :: "l"(used));
  }
  if (T == 0) INIT(&bar, 1);
  FENCE_PROXY();
  SYNC_CLUSTER();
  if (T == 0) {
    if (N(0) / 8 != 3) PTX("prefetch.tensormap [%0];" :: "l"(used));
    if (N(0) == 2) PTX("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {0, 0}];" :: "l"(used));
    EXPECT(&bar, N(1));
    if (N(0) / 8 == 1) {
      TENSOR(OWN, " [%6], ", ", [%7];", "r"(S(tile) + N(2)), "r"(S(&bar)))
    } else if (gridDim.x == 1) {
      TENSOR(LOAD, " [%6], ", ", [%7];", "r"(S(tile) + N(2)), "r"(S(&bar)))  // loads
    } else if (blockIdx.x == 1) {
      TENSOR(MULTICAST, " [%6], ", ", [%7], %8, %9;", "r"(S(tile) + N(2)), "r"(S(&bar)), "h"((unsigned short)3), "l"(0x1000000000000000ull))
    }
  }
  WAIT(&bar, 0);
  for (int k = T; k < 1024; k += 32) out[1024 * blockIdx.x + k] = tile[k];
  SYNC_CLUSTER();
  if (used == out + 4096) out[4096 + T] = 0;
}

// N(1) is 0 to store, and else picks a reduction. All but add take two dimensions, and N(7) and N(6)
// then clear and set bits of the numbers.
KERNEL(tensor_store) {
  unsigned* tile = alignedShared();
  const unsigned mask = N(0) == 2 && N(7) != 0 ? N(7) : 0xbfffbfff, set = N(0) == 2 ? N(6) : 0;
  for (int k = T; k < 1024; k += 32) tile[k] = in[k] & mask | set;
  for (int k = T; k < 1024 && N(1) != 0; k += 32) out[k] = in[1024 + k] & mask | set;
  __threadfence();
  FENCE_PROXY();
  __syncwarp();
  if (T != 0) return;
  const void* used = &map;
  if (N(1) == 0) TENSOR(STORE, " ", ", [%6];", "r"(S(tile) + N(2)))  // stores
  if (N(1) == 1) TENSOR(ADD, " ", ", [%6];", "r"(S(tile) + N(2)))  // adds
#define COMBINE(number, name) if (N(1) == number) \
  PTX("cp.reduce.async.bulk.tensor.2d.global.shared::cta." name ".bulk_group [%0, {%1, %2}], [%6];" :: COORDINATES, "r"(S(tile)));
  COMBINE(2, "min") COMBINE(3, "max") COMBINE(4, "inc") COMBINE(5, "dec") COMBINE(6, "and") COMBINE(7, "or") COMBINE(8, "xor")
  FINISH_STORES();
}

KERNEL(library_barrier) {
  __shared__ alignas(16) unsigned tile[2][128];
  __shared__ cuda::barrier<cuda::thread_scope_block> bar;
  cg::thread_block block = cg::this_thread_block();
  if (T == 0) init(&bar, 128);
  FENCE_PROXY();
  block.sync();
  unsigned sum = 0;
  for (int turn = 0; turn < 3; ++turn) {
    cuda::memcpy_async(block, tile[0], in + 128 * (turn + blockIdx.x), cuda::aligned_size_t<16>(512), bar);
    cuda::memcpy_async(&tile[1][T], in + I + turn, sizeof(unsigned), bar);
    bar.arrive_and_wait();
    sum = sum * 3 + tile[0][127 - T] + tile[1][T ^ 37];
    bar.wait(bar.arrive());
  }
  PTX("cp.async.ca.shared.global [%0], [%1], 4;" :: "r"(S(&tile[0][T])), "l"(in + I));
  PTX("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" :: "r"(S(&bar)));
  bar.wait_parity(false);
  out[I] = sum + tile[0][T ^ 64];
}

// The first warp produces, and the others consume.
KERNEL(library_pipeline) {
  __shared__ unsigned tiles[2][32];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state, 32);
  unsigned sum = 0;
  for (int turn = 0; turn < 7; ++turn) {
    if (T < 32) {
      pipe.producer_acquire();
      cuda::memcpy_async(&tiles[turn % 2][T], in + I + 32 * turn, sizeof(unsigned), pipe);
      pipe.producer_commit();
    } else {
      pipe.consumer_wait();
      sum = sum * 3 + tiles[turn % 2][T * 7 % 32];
      pipe.consumer_release();
    }
  }
  out[I] = sum;
}

KERNEL(warp_forms) {
  __shared__ alignas(16) unsigned rows[6][128];
  for (int k = 0; k < 24; ++k) rows[k / 4][k % 4 * 32 + T] = 0;
  __syncwarp();
  const unsigned a = in[T], b = in[32 + T], c = in[64 + T], d = in[96 + T];
#define ROWS(index, form, list) PTX("stmatrix.sync.aligned.m8n8." form ".shared.b16 [%0], {" list "};" \
  :: "r"(S(rows[index] + (T ^ 5) * 4)), "r"(a), "r"(b), "r"(c), "r"(d));
  ROWS(0, "x1", "%1") ROWS(1, "x2", "%1, %2") ROWS(2, "x4", "%1, %2, %3, %4")
  ROWS(3, "x1.trans", "%1") ROWS(4, "x2.trans", "%1, %2") ROWS(5, "x4.trans", "%1, %2, %3, %4")
  __syncwarp();
  for (int k = 0; k < 24; ++k) out[32 * k + T] = rows[k / 4][k % 4 * 32 + T];
  PTX("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(out[768 + T]) : "r"(a));
#define ELECT(result, mask) PTX("{ .reg .pred p; elect.sync %0|p, %1; @p add.u32 %0, %0, 100; }" : "=r"(result) : "r"(mask))
  ELECT(out[800 + T], 0xffffffff);
  if (T >= 12 && T < 20) ELECT(out[832 + T], 0xff000);
  BARE("fence.proxy.async.shared::cta; fence.proxy.async.global; fence.proxy.alias; fence.proxy.tensormap::generic.release.gpu;");
  BARE("griddepcontrol.wait; griddepcontrol.launch_dependents;");
  const float4 old = atomicAdd((float4*)(out + 896) + T, make_float4(T, 1, 2, a % 8));
  atomicAdd((float2*)(out + 864), make_float2(T + old.w, 1));
}
