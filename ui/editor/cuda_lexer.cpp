#include "ui/editor/cuda_lexer.h"

#include "ui/kit/theme.h"

namespace kernelpad::ui {

const char* CudaLexer::keywords(int set) const {
  constexpr const char* kLanguage =
      "alignas alignof asm auto bool break case char class concept const const_cast consteval "
      "constexpr continue decltype default delete do double else enum explicit extern false float "
      "for friend goto if inline int long mutable namespace new noexcept nullptr operator private "
      "protected public reinterpret_cast requires return short signed sizeof static static_assert "
      "static_cast struct switch template this true typedef typename union unsigned using virtual "
      "void volatile while __cluster_dims__ __constant__ __device__ __forceinline__ __global__ "
      "__grid_constant__ __host__ __align__ __launch_bounds__ __managed__ __noinline__ "
      "__restrict__ __shared__";
  constexpr const char* kBuiltins =
      "threadIdx blockIdx blockDim gridDim warpSize dim3 size_t half half2 __half __half2 "
      "__nv_bfloat16 char2 char3 char4 uchar2 uchar3 uchar4 short2 short4 ushort2 ushort4 int2 "
      "int3 int4 uint2 uint3 uint4 float2 float3 float4 double2 double3 double4 printf assert "
      "clock64 __ldg __syncthreads __syncthreads_and __syncthreads_count __syncthreads_or "
      "__syncwarp __threadfence __threadfence_block __activemask __all_sync __any_sync "
      "__ballot_sync __match_all_sync __match_any_sync __shfl_sync __shfl_down_sync "
      "__shfl_up_sync __shfl_xor_sync __reduce_add_sync __reduce_max_sync __reduce_min_sync "
      "atomicAdd atomicAnd atomicCAS atomicDec atomicExch atomicInc atomicMax atomicMin atomicOr "
      "atomicSub atomicXor";
  if (set == 1) return kLanguage;
  return set == 2 ? kBuiltins : nullptr;
}

void CudaLexer::refreshProperties() {
  QsciLexerCPP::refreshProperties();
  // It does not know __CUDA_ARCH__ or tuned macros, and would grey out code that is compiled.
  emit propertyChanged("lexer.cpp.track.preprocessor", "0");
}

void CudaLexer::applyTheme(const QFont& font) {
  constexpr int kEveryStyle = -1;
  setDefaultPaper(colour(Colour::Surface));
  setDefaultColor(colour(Colour::Text));
  setDefaultFont(font);
  setPaper(colour(Colour::Surface), kEveryStyle);
  setColor(colour(Colour::Text), kEveryStyle);
  setFont(font, kEveryStyle);
  const auto paint = [this](Colour meaning, std::initializer_list<int> styles) {
    for (const int style : styles) setColor(colour(meaning), style);
  };
  paint(Colour::Muted, {Comment, CommentLine, CommentDoc, CommentLineDoc, CommentDocKeyword,
                        CommentDocKeywordError, PreProcessorComment, PreProcessorCommentLineDoc});
  paint(Colour::Keyword, {Keyword});
  paint(Colour::Builtin, {KeywordSet2});
  paint(Colour::Number, {Number, UserLiteral});
  paint(Colour::String, {DoubleQuotedString, SingleQuotedString, RawString, UnclosedString});
  paint(Colour::Preprocessor, {PreProcessor});
}

}  // namespace kernelpad::ui
