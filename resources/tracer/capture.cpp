#include "resources/tracer/capture.h"

#include <set>
#include <utility>

namespace kernelpad_tracer::capture {
namespace {

using To = records::Order::To;

std::mutex turn;
/// This thread has the turn.
thread_local bool offering = false;

int findVariable(const LaunchCall& call, const std::string& name, records::Target& target) {
  const Libraries& api = libraries();
  CUmodule module = nullptr;
  if (const CUresult error = api.moduleOfFunction(&module, api.functionOf(call.handle)))
    return error;
  CUdeviceptr address = 0;
  size_t bytes = 0;
  const CUresult error = api.variableOfModule(&address, &bytes, module, name.c_str());
  target = {address, {address, bytes}, wire::Memory::Variable};
  return error;
}

/// Returns the last one, which lets the program go on.
To carryOutOrders(const LaunchCall& call) {
  Outlet& outlet = Outlet::own();
  for (;;) {
    outlet.flush();
    records::Order order{};
    if (!outlet.receive(&order, sizeof order)) return To::PassOver;
    if (order.to == To::GoOn || order.to == To::PassOver) return order.to;
    std::string name(order.nameBytes, '\0');
    if (!outlet.receive(name.data(), name.size())) return To::PassOver;
    int error = 0;
    std::string bytes;
    if (order.to == To::Wait) {
      error = libraries().waitForContext();
    } else if (order.to == To::Read) {
      bytes.resize(order.span.bytes);
      error = libraries().copy(addressOf(bytes.data()), order.span.address, bytes.size());
    } else if (order.to == To::Fill) {
      error = libraries().fill(order.span.address, wire::kUnwrittenByte, order.span.bytes);
    } else if (order.to == To::Locate) {
      bytes = viewOf(libraries().targetOf(order.span.address));
    } else {
      records::Target target{};
      error = findVariable(call, name, target);
      bytes = viewOf(target);
    }
    outlet.add(records::Answered{error}, bytes);
  }
}

}  // namespace

void beforeLaunch(const LaunchCall& call) {
  auto& passedOver = lasting<std::set<Size>>();
  std::unique_lock lock(turn);
  if (passedOver.contains(call.launch.kernel) || isRecordingGraph(call.stream)) return;
  const auto arguments = call.arguments();
  std::string more;
  for (const std::string_view bytes : arguments.value_or(std::vector<std::string_view>()))
    more.append(viewOf(static_cast<std::uint32_t>(bytes.size()))).append(bytes);
  Outlet::own().add(records::Offered{call.launch, !arguments}, more);
  if (carryOutOrders(call) == To::PassOver) {
    passedOver.insert(call.launch.kernel);
    return;
  }
  offering = true;
  lock.release();
}

void afterLaunch(const LaunchCall& call, int error) {
  if (!std::exchange(offering, false)) return;
  const std::lock_guard lock(turn, std::adopt_lock);
  Outlet::own().add(records::Launched{error});
  carryOutOrders(call);
}

}  // namespace kernelpad_tracer::capture
