// Objects of which each thread has its own.
#pragma once

#include <pthread.h>

namespace pcc::runtime {

/// A key's destructor runs after those of thread_local objects, and not at exit(). So unlike a thread_local one, this
/// object is there for any destructor that runs a loop.
template <class T> class per_thread {
public:
  static T& get() { return own_ != nullptr ? *own_ : make(); }
  /// Null until the calling thread has used `get`.
  static T* find() { return own_; }

private:
  [[gnu::noinline]] static T& make() {
    static const pthread_key_t key = [] {
      pthread_key_t made{};
      pthread_key_create(&made, [](void* object) {
        delete static_cast<T*>(object);
        own_ = nullptr;
      });
      return made;
    }();
    own_ = new T;
    pthread_setspecific(key, own_);
    return *own_;
  }

  static inline constinit thread_local T* own_ = nullptr;
};

} // namespace pcc::runtime
