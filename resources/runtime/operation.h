#pragma once

#include <memory>
#include <set>
#include <vector>

#include "connection.h"

/// The work that a stream is given, which it does at once or keeps in a graph.
namespace kernelpad_runtime {

struct Operation {
  cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
  /// For all types but an empty node, a host function and a child graph.
  Message message;
  cudaHostNodeParams host{};
  cudaGraph_t child = nullptr;
};

/// The objects whose handles are good. Only with the tables locked.
template <class T>
std::set<T*, std::less<>>& alive() {
  return lasting<std::set<T*, std::less<>>>();
}

template <class T>
T* makeHandle() {
  const Lock lock = lockTables();
  auto* object = new T();
  alive<T>().insert(object);
  return object;
}

template <class T>
bool isAlive(const T* handle) {
  const Lock lock = lockTables();
  return alive<T>().count(handle) != 0;
}

/// The object stays, so that no later one gets its address and hides a use of the old handle.
template <class T>
cudaError_t destroyHandle(const char* function, T* handle) {
  Lock lock = lockTables();
  if (alive<T>().erase(handle) != 0) return cudaSuccess;
  lock.unlock();
  return failed(function, cudaErrorInvalidResourceHandle, "it was never created, or is destroyed");
}

/// Resolves the handles that stand for a default stream. Null if the handle is bad, which is noted.
cudaStream_t streamOf(const char* function, cudaStream_t handle);
bool isCapturing(cudaStream_t handle);

cudaError_t submit(const char* function, cudaStream_t handle, const Operation& operation);
cudaError_t perform(const Operation& operation, Size stream,
                    const wire::Frames* graphFrames = nullptr);

template <class Body>
Operation operationOf(cudaGraphNodeType type, const char* function, const Body& body) {
  return {type, messageOf(function, body)};
}

/// Each fills in `operation`, or gives an error that it has noted.
cudaError_t prepareLaunch(const char* function, const cudaKernelNodeParams& launch,
                          Operation& operation);
cudaError_t prepareCopy(const char* function, const cudaMemcpy3DParms* copy, bool asynchronous,
                        Operation& operation);
Operation copyOf(const char* function, void* to, const void* from, size_t bytes,
                 cudaMemcpyKind kind, bool asynchronous);
Operation eventOperation(const char* function, cudaGraphNodeType type, cudaEvent_t event);

cudaError_t findSymbol(const char* function, const void* symbol, wire::Span& variable);
wire::DeviceFacts deviceFacts();
Size deviceLimit(cudaLimit limit);

}  // namespace kernelpad_runtime

// The runtime's headers declare these, and leave their contents to it.

struct CUgraphNode_st {
  kernelpad_runtime::Operation operation;
  std::vector<cudaGraphNode_t> dependencies;
};

struct CUgraph_st {
  std::vector<cudaGraphNode_t> nodes;
  /// Its capture met a call that is not allowed in one.
  bool spoilt = false;

  cudaGraphNode_t add(const kernelpad_runtime::Operation& operation,
                      const std::vector<cudaGraphNode_t>& dependencies) {
    const kernelpad_runtime::Lock lock = kernelpad_runtime::lockTables();
    nodes.push_back(new CUgraphNode_st{operation, dependencies});
    return nodes.back();
  }
};

struct CUstream_st {
  kernelpad_wire::Size id = 0;
  unsigned flags = 0;
  int priority = 0;
  /// The graph that takes its work while it captures, and the nodes that the next must follow.
  cudaGraph_t capture = nullptr;
  std::vector<cudaGraphNode_t> tail;
};

struct cudaArray {  // NOLINT(readability-identifier-naming)
  kernelpad_wire::Address address = 0;
  cudaChannelFormatDesc format{};
  /// In elements. One that it lacks is 0.
  cudaExtent extent{};
  unsigned flags = 0;

  size_t elementBytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  size_t rowBytes() const { return extent.width * elementBytes(); }
  size_t rows() const { return extent.height > 0 ? extent.height : 1; }
  size_t slices() const { return extent.depth > 0 ? extent.depth : 1; }
};
