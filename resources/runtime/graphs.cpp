// Graphs. A launch does the nodes one after another, in an order that their dependencies allow.

#include <algorithm>
#include <map>

#include "host_blocks.h"
#include "operation.h"

struct CUgraphExec_st {
  /// A copy of the graph, and which of its nodes stands for each of the original's.
  cudaGraph_t graph = nullptr;
  std::map<cudaGraphNode_t, cudaGraphNode_t> copies;
};

namespace kernelpad_runtime {
namespace {

/// The nodes of the copy are in an order in which they can run. Null if there is no such order.
cudaGraph_t orderedCopy(cudaGraph_t graph, std::map<cudaGraphNode_t, cudaGraphNode_t>& copies) {
  auto* copy = makeHandle<CUgraph_st>();
  copies.clear();
  for (size_t before = ~size_t{0}; copies.size() != before;) {
    before = copies.size();
    for (cudaGraphNode_t node : graph->nodes) {
      std::vector<cudaGraphNode_t> dependencies;
      for (cudaGraphNode_t earlier : node->dependencies)
        if (copies.count(earlier) != 0) dependencies.push_back(copies[earlier]);
      if (copies.count(node) != 0 || dependencies.size() != node->dependencies.size()) continue;
      cudaGraphNode_t made = copy->add(node->operation, dependencies);
      copies[node] = made;
    }
  }
  return copies.size() == graph->nodes.size() ? copy : nullptr;
}

cudaGraph_t orderedCopy(cudaGraph_t graph) {
  std::map<cudaGraphNode_t, cudaGraphNode_t> copies;
  return isAlive(graph) ? orderedCopy(graph, copies) : nullptr;
}

cudaError_t badGraph(const char* function) {
  return failed(function, cudaErrorInvalidValue,
                "the graph was never created, is destroyed, or has a circle of dependencies");
}

cudaError_t addNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                    size_t count, const Operation& operation) {
  if (!isAlive(graph)) return badGraph("Adding a node");
  if (count > 0 && dependencies == nullptr) return noted(cudaErrorInvalidValue);
  return give(node, graph->add(operation, {dependencies, dependencies + count}));
}

cudaError_t listNodes(const std::vector<cudaGraphNode_t>& found, cudaGraphNode_t* nodes,
                      size_t* count) {
  if (count == nullptr) return noted(cudaErrorInvalidValue);
  if (nodes == nullptr) return give(count, found.size());
  for (size_t at = 0; at < *count; ++at) nodes[at] = at < found.size() ? found[at] : nullptr;
  return give(count, std::min(*count, found.size()));
}

cudaError_t addDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                            const cudaGraphNode_t* to, size_t count) {
  if (!isAlive(graph)) return badGraph("cudaGraphAddDependencies");
  for (size_t at = 0; at < count; ++at) to[at]->dependencies.push_back(from[at]);
  return cudaSuccess;
}

/// Null if the graph has no such node, which is noted.
Operation* operationIn(const char* function, cudaGraphExec_t executable, cudaGraphNode_t node) {
  if (isAlive(executable) && executable->copies.count(node) != 0)
    return &executable->copies[node]->operation;
  failed(function, cudaErrorInvalidValue, "the node is not one of that graph's");
  return nullptr;
}

}  // namespace

cudaError_t perform(const Operation& operation, Size stream, const wire::Frames* graphFrames) {
  if (operation.type == cudaGraphNodeTypeEmpty) return cudaSuccess;
  if (operation.type == cudaGraphNodeTypeGraph) {
    const wire::Frames here = graphFrames != nullptr ? *graphFrames : callers();
    for (cudaGraphNode_t node : operation.child->nodes)
      if (const cudaError_t error = perform(node->operation, stream, &here)) return error;
    return cudaSuccess;
  }
  if (operation.type == cudaGraphNodeTypeHost) {
    const cudaError_t error =
        ask("A host function", wire::Synchronise{wire::Synchronise::With::Stream}, nullptr, stream);
    if (error == cudaSuccess) operation.host.fn(operation.host.userData);
    return error;
  }
  Message message = operation.message;
  message.request.stream = stream;
  if (graphFrames != nullptr)
    std::copy_n(graphFrames->begin(), message.request.graphFrames.size(),
                message.request.graphFrames.begin());
  return noted(send(message));
}

extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  return give(graph, makeHandle<CUgraph_st>());
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroyHandle(__func__, graph); }

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  cudaGraph_t copy = orderedCopy(graph);
  return copy == nullptr ? badGraph(__func__) : give(clone, copy);
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                  const cudaGraphNode_t* dependencies, size_t count) {
  return addNode(node, graph, dependencies, count, {});
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, size_t count,
                                   const cudaKernelNodeParams* launch) {
  Operation operation;
  if (const cudaError_t error = prepareLaunch(__func__, *launch, operation)) return error;
  return addNode(node, graph, dependencies, count, operation);
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, size_t count,
                                   const cudaMemcpy3DParms* copy) {
  Operation operation;
  if (const cudaError_t error = prepareCopy(__func__, copy, true, operation)) return error;
  return addNode(node, graph, dependencies, count, operation);
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* node, cudaGraph_t graph,
                                     const cudaGraphNode_t* dependencies, size_t count, void* to,
                                     const void* from, size_t bytes, cudaMemcpyKind kind) {
  return addNode(node, graph, dependencies, count, copyOf(__func__, to, from, bytes, kind, true));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* dependencies, size_t count,
                                   const cudaMemsetParams* fill) {
  const wire::Fill body{sideAt(fill->dst, fill->pitch),
                        {fill->width * fill->elementSize, fill->height, 1},
                        fill->value,
                        fill->elementSize,
                        true};
  return addNode(node, graph, dependencies, count,
                 operationOf(cudaGraphNodeTypeMemset, __func__, body));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                 const cudaGraphNode_t* dependencies, size_t count,
                                 const cudaHostNodeParams* host) {
  return addNode(node, graph, dependencies, count, {cudaGraphNodeTypeHost, {}, *host});
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                       const cudaGraphNode_t* dependencies, size_t count,
                                       cudaGraph_t child) {
  cudaGraph_t copy = orderedCopy(child);
  if (copy == nullptr) return badGraph(__func__);
  return addNode(node, graph, dependencies, count, {cudaGraphNodeTypeGraph, {}, {}, copy});
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                        const cudaGraphNode_t* dependencies, size_t count,
                                        cudaEvent_t event) {
  if (!isAlive(event)) return noted(cudaErrorInvalidValue);
  return addNode(node, graph, dependencies, count,
                 eventOperation(__func__, cudaGraphNodeTypeEventRecord, event));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                      const cudaGraphNode_t* dependencies, size_t count,
                                      cudaEvent_t event) {
  return addNode(node, graph, dependencies, count,
                 eventOperation(__func__, cudaGraphNodeTypeWaitEvent, event));
}

#if CUDART_VERSION >= 13000
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, const cudaGraphEdgeData* /*edges*/,
                                     size_t count) {
  return addDependencies(graph, from, to, count);
}
#else
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, size_t count) {
  return addDependencies(graph, from, to, count);
}
#endif

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return isAlive(graph) ? listNodes(graph->nodes, nodes, count) : badGraph(__func__);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  if (!isAlive(graph)) return badGraph(__func__);
  std::vector<cudaGraphNode_t> roots;
  for (cudaGraphNode_t node : graph->nodes)
    if (node->dependencies.empty()) roots.push_back(node);
  return listNodes(roots, nodes, count);
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return node == nullptr ? noted(cudaErrorInvalidValue) : give(type, node->operation.type);
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  if (node == nullptr) return noted(cudaErrorInvalidValue);
  return prepareLaunch(__func__, *launch, node->operation);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  auto* made = makeHandle<CUgraphExec_st>();
  if (isAlive(graph)) made->graph = orderedCopy(graph, made->copies);
  return made->graph == nullptr ? badGraph("cudaGraphInstantiate") : give(executable, made);
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  Operation* operation = operationIn(__func__, executable, node);
  return operation == nullptr ? cudaErrorInvalidValue
                              : prepareLaunch(__func__, *launch, *operation);
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* outcome) {
  cudaGraph_t copy = orderedCopy(graph);
  if (copy == nullptr || !isAlive(executable)) return badGraph(__func__);
  const std::vector<cudaGraphNode_t>& old = executable->graph->nodes;
  const bool alike = std::equal(old.begin(), old.end(), copy->nodes.begin(), copy->nodes.end(),
                                [](cudaGraphNode_t one, cudaGraphNode_t other) {
                                  return one->operation.type == other->operation.type &&
                                         one->dependencies.size() == other->dependencies.size();
                                });
  if (outcome != nullptr)
    *outcome = {alike ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
  if (!alike) return noted(cudaErrorGraphExecUpdateFailure);
  for (size_t at = 0; at < old.size(); ++at) old[at]->operation = copy->nodes[at]->operation;
  return cudaSuccess;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t /*stream*/) {
  return isAlive(executable) ? cudaSuccess : badGraph(__func__);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  if (!isAlive(executable)) return badGraph(__func__);
  return submit(__func__, stream, {cudaGraphNodeTypeGraph, {}, {}, executable->graph});
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return destroyHandle(__func__, executable);
}
}

}  // namespace kernelpad_runtime
