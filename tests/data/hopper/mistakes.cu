// Kernels that are correct if N(0) is 0. Any other number picks a mistake, and HopperTest finds
// its lines by the words of their comments.
#define WRONG(mistake) (N(0) == (mistake))

// A warp loads tiles of 64 rows of 64 bytes, and two warpgroups multiply them. Each block of the
// cluster loads its share of every tile for all.
extern "C" __global__ void __launch_bounds__(384, 1) pipeline(PARAMETERS) {
  __shared__ alignas(1024) unsigned tiles[2][1024];
  __shared__ alignas(128) int results[2][512];
  __shared__ u64 full[2], empty[2];
  const int blocks = SPECIAL("cluster_nctarank"), rank = SPECIAL("cluster_ctarank"), group = T / 128;
  for (int stage = 0; stage < 2 && T == (WRONG(2) ? 383 : 0); ++stage) {
    INIT(full + stage, 1);  // inits
    INIT(empty + stage, WRONG(3) ? 128 : 2 * blocks);
  }
  FENCE_PROXY();
  if (!WRONG(1) && !WRONG(2)) SYNC_CLUSTER();
  if (group == 0) {
    BARE("setmaxnreg.dec.sync.aligned.u32 40;");
    for (int turn = 0; turn < 6 && T == 0; ++turn) {
      const int stage = turn % 2;
      if (!WRONG(4)) WAIT(empty + stage, turn / 2 % 2 ^ 1);  // acquires
      EXPECT(full + stage, WRONG(5) ? 8192 : WRONG(6) ? 2048 : 4096);  // expects
      for (int half = rank; half < 2; half += blocks)
        PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" :: "r"(S(tiles[stage] + 512 * half)), "l"(&map), "r"(64 * turn), "r"(32 * half), "r"(S(full + stage)), "h"((unsigned short)(2 * blocks - 1)));  // fills
    }
  } else {
    BARE("setmaxnreg.inc.sync.aligned.u32 232;");
    int d[4] = {}, peeked = 0;
    for (int turn = 0; turn < 6; ++turn) {
      const int stage = turn % 2;
      if (WRONG(7)) peeked += tiles[stage][T];  // peeks
      if (WRONG(16)) PTX("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%0], %1; }" :: "r"(S(full + stage)), "r"(turn / 2 % 2));
      if (!WRONG(8) && !WRONG(16) && (!WRONG(15) || T % 128 < 32)) WAIT(full + stage, turn / 2 % 2);  // waits
      const u64 tile = (S(tiles[stage]) & 0x3ffff) >> 4 | (WRONG(13) ? 8192ull : 32ull) << 32 | 2ull << 62;
      if (!WRONG(17)) BARE("wgmma.fence.sync.aligned;");
      for (int k = 0; k < 2; ++k)
        PTX("wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0, %1, %2, %3}, %4, %5, 1;" : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) : "l"(tile + 2 * k), "l"(tile + 32 * group + 2 * k));  // multiplies
      BARE("wgmma.commit_group.sync.aligned;");
      if (WRONG(9)) peeked += d[1];  // early
      if (!WRONG(10)) BARE("wgmma.wait_group.sync.aligned 0;");
      if (T % 128 < blocks)
        PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];" :: "r"(inBlock(empty + stage, T % 128)));  // releases
      BARE("wgmma.wait_group.sync.aligned 0;");
    }
    PTX("" : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]) :);
    for (int part = 0; part < 2; ++part) {
      for (int k = 0; k < 4; ++k) results[group - 1][T % 128 * 4 + k] = d[k] + part + peeked;  // stages
      if (!WRONG(11)) FENCE_PROXY();
      PTX("bar.sync %0, 128;" :: "r"(group));
      if (T % 128 == 0) {
        PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 2048;" :: "l"(out + 2048 * blockIdx.x + 1024 * part + 512 * (group - 1)), "r"(S(results[group - 1])));  // drains
        BARE("cp.async.bulk.commit_group;");
        if (!WRONG(12) && (!WRONG(18) || part == 0)) BARE("cp.async.bulk.wait_group.read 0;");
      }
      PTX("bar.sync %0, 128;" :: "r"(group));
    }
  }
  if (!WRONG(14)) SYNC_CLUSTER();  // ends
}

__device__ void expectTile(u64* barrier, int bytes) {
  EXPECT(barrier, bytes);  // wrapped
}

KERNEL(wrapped) {
  __shared__ u64 bar;
  INIT(&bar, 1);
  expectTile(&bar, N(0));  // wraps
  WAIT(&bar, 0);
}

KERNEL(exchange) {
  __shared__ unsigned box[64];
  const unsigned other = SPECIAL("cluster_ctarank") ^ (WRONG(1) ? 2 : 1);
  __shared__ u64 bar;
  if (T == 0) INIT(&bar, 63);  // counted
  if (!WRONG(2)) SYNC_CLUSTER();
  if (WRONG(7)) ARRIVE(&bar);  // counts
  if (!WRONG(3) || T != 9) PTX("st.shared::cluster.u32 [%0], %1;" :: "r"(inBlock(box + T + WRONG(4), other)), "r"(in[I]));  // sends
  if (WRONG(5)) __syncthreads(); else SYNC_CLUSTER();
  unsigned value = box[T];  // receives
  PTX("{ .reg .b32 far; ld.shared::cluster.u32 far, [%1]; add.u32 %0, %0, far; }" : "+r"(value) : "r"(inBlock(box + 63 - T, other)));  // fetches
  out[I] = value;
  if (!WRONG(6)) SYNC_CLUSTER();
}
