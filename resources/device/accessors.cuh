// Makes a PyTorch accessor of a buffer. It serves PyTorch's own accessors as well as Kernelpad's,
// so it is given their templates and relies only on their layout. It must stay valid C++14.
#pragma once

namespace __kp {

/// PyTorch's constructors are the host's, and its members are protected.
template <class Accessor, class Index, class T, size_t N>
__device__ Accessor packAccessor(T* data, const long long (&sizes)[N]) {
  struct Members {
    T* data;
    Index sizes[N];
    Index strides[N];
  } members{data, {}, {}};
  static_assert(sizeof(Members) == sizeof(Accessor),
                "this PyTorch has accessors of another layout");
  long long stride = 1;
  for (size_t axis = N; axis-- > 0; stride *= sizes[axis]) {
    members.sizes[axis] = sizes[axis];
    members.strides[axis] = stride;
  }
  union Room {
    Accessor accessor;
    __device__ Room() {}
  } room;
  memcpy(static_cast<void*>(&room.accessor), &members, sizeof(Members));
  return room.accessor;
}

template <class Narrow, class Wide>
struct EitherAccessor : Narrow, Wide {
  template <class T, size_t N>
  __device__ EitherAccessor(T* data, const long long (&sizes)[N])
      : Narrow(packAccessor<Narrow, int>(data, sizes)),
        Wide(packAccessor<Wide, long long>(data, sizes)) {}
};

template <template <class, size_t, template <class> class> class Narrow,
          template <class, size_t, template <class> class> class Wide,
          template <class> class Default, template <class> class Restrict>
struct Accessors {
  /// Every kind at once, so that a kernel's template can deduce from it.
  template <class T, size_t N>
  struct Any : EitherAccessor<Narrow<T, N, Default>, Wide<T, N, Default>>,
               EitherAccessor<Narrow<T, N, Restrict>, Wide<T, N, Restrict>> {
    __device__ Any(T* data, const long long (&sizes)[N])
        : EitherAccessor<Narrow<T, N, Default>, Wide<T, N, Default>>(data, sizes),
          EitherAccessor<Narrow<T, N, Restrict>, Wide<T, N, Restrict>>(data, sizes) {}
  };

  template <class T, class... Sizes>
  __device__ static Any<T, sizeof...(Sizes)> of(T* data, Sizes... each) {
    const long long sizes[] = {static_cast<long long>(each)...};
    return {data, sizes};
  }
};

}  // namespace __kp

/// `launch` lines pass this for a buffer, where the kernel takes an accessor.
#define __kp_accessor_of                                                        \
  ::__kp::Accessors<::at::PackedTensorAccessor32, ::at::PackedTensorAccessor64, \
                    ::at::DefaultPtrTraits, ::at::RestrictPtrTraits>::of
