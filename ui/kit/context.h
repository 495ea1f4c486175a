#pragma once

#include <QObject>

#include <memory>
#include <typeindex>
#include <vector>

class QMainWindow;

namespace kernelpad::ui {

/// The objects that the parts of one window share, one of each type. Each is made when it is first
/// asked for, so a part names only what it uses, and no header lists them all.
class Context {
 public:
  explicit Context(QMainWindow& window) : window_(window) {}
  /// An object goes before those that its constructor asked for.
  ~Context() {
    while (!objects_.empty()) objects_.pop_back();
  }
  Q_DISABLE_COPY_MOVE(Context)

  QMainWindow& window() const { return window_; }

  /// The constructor of T takes this context, or nothing.
  template <class T>
  T& get() {
    for (const auto& [type, object] : objects_) {
      if (type == typeid(T)) return *static_cast<T*>(object.get());
    }
    std::shared_ptr<T> made;
    if constexpr (std::is_constructible_v<T, Context&>) {
      made = std::make_shared<T>(*this);
    } else {
      made = std::make_shared<T>();
    }
    objects_.emplace_back(typeid(T), made);
    return *made;
  }

 private:
  QMainWindow& window_;
  std::vector<std::pair<std::type_index, std::shared_ptr<void>>> objects_;
};

/// Connects several signals of one sender to one slot.
template <class Sender, class Receiver, class Slot>
void connectAll(const Sender* sender, std::initializer_list<void (Sender::*)()> changes,
                const Receiver* receiver, const Slot& slot) {
  for (const auto change : changes) QObject::connect(sender, change, receiver, slot);
}

}  // namespace kernelpad::ui
