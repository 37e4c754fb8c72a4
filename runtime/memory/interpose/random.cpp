// NVIDIA's OpenCL compiler seeds and calls rand(), which would change the numbers that the program gets.
#include "memory/interpose/hooks.hpp"
#include "memory/interpose/redirect.hpp"
#include "support/foreign_compiler.hpp"

#include <array>
#include <cstdlib>

namespace pcc::runtime {
namespace {

int (*system_rand)() = nullptr;
void (*system_srand)(unsigned) = nullptr;
constinit thread_local unsigned compilers_seed = 1;

int on_rand() { return foreign_compiler_scope::is_active() ? rand_r(&compilers_seed) : system_rand(); }

void on_srand(unsigned seed) {
  if (foreign_compiler_scope::is_active()) compilers_seed = seed;
  else system_srand(seed);
}

} // namespace

void hook_random_numbers() {
  with_loaded_objects([](const object_list& objects) {
    redirect(objects, std::array{hook("rand", on_rand, system_rand), hook("srand", on_srand, system_srand)});
  });
}

} // namespace pcc::runtime
