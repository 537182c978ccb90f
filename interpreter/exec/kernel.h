// A kernel is one op, bound and ready to run. It is made from a function whose signature unpacks the operands:
//
//   const Tensor&    an operand
//   Tensor           an operand to own: moved in at its last use, so that it can be updated in place
//   const Tensor*    an operand that may be left off the end or be of type none; null then
//   Tensors          any number of operands (one such parameter, at any position)
//   int64_t, double, bool, const std::string&     a scalar operand's value
//   const Ints&      an integer vector operand's values (or a scalar's, as a list of one)
//   Context&         the run; not an operand
//
// It returns a Tensor, Tensors, a Jump or nothing. The executor checks the numbers of operands and results.
#pragma once

#include <memory>
#include <utility>

#include "interpreter/exec/context.h"
#include "interpreter/value/convert.h"

namespace assay {

// What a branching terminator returns.
struct Jump {
  size_t successor = 0;
  Tensors arguments;
};

struct OperandSlot {
  uint32_t slot;
  bool lastUse;
};

// One execution of an op.
struct Call {
  const Tensor& operand(size_t index) const { return slots[operands[index].slot]; }
  Tensor take(size_t index) const;
  Tensors take(size_t first, size_t count) const;

  void expectResults(size_t count) const {
    if (count != results.size()) refuseResults(count);
  }
  [[noreturn]] void refuseResults(size_t count) const;
  void finish(Tensor&& result) const;
  void finish(Tensors&& values) const;
  void finish(Jump&& taken) const;

  Context& context;
  Tensor* slots;
  std::span<const OperandSlot> operands;
  std::span<Tensor> results;
  Jump* jump = nullptr;
};

struct Arity {
  size_t least = 0;
  size_t most = SIZE_MAX;
};

namespace unpacking {

template <class F>
struct Signature : Signature<decltype(&F::operator())> {};
template <class R, class... P>
struct Signature<R (*)(P...)> {
  using Pointer = R (*)(P...);
};
template <class C, class R, class... P>
struct Signature<R (C::*)(P...) const> : Signature<R (*)(P...)> {};

template <class P, class T>
inline constexpr bool kIs = std::same_as<std::remove_cvref_t<P>, T>;

template <class P>
decltype(auto) unpack(const Call& call, size_t index, size_t variadicCount) {
  if constexpr (kIs<P, Context>) {
    return (call.context);
  } else if constexpr (std::same_as<P, Tensor>) {
    return call.take(index);
  } else if constexpr (kIs<P, Tensor>) {
    return call.operand(index);
  } else if constexpr (kIs<P, const Tensor*>) {
    return index < call.operands.size() && call.operand(index) ? &call.operand(index) : nullptr;
  } else if constexpr (kIs<P, Tensors>) {
    return call.take(index, variadicCount);
  } else if constexpr (kIs<P, int64_t>) {
    return scalarInteger(call.operand(index));
  } else if constexpr (kIs<P, double>) {
    return scalarReal(call.operand(index));
  } else if constexpr (kIs<P, bool>) {
    return scalarBoolean(call.operand(index));
  } else if constexpr (kIs<P, std::string>) {
    return scalarString(call.operand(index));
  } else {
    static_assert(kIs<P, Ints>, "see the top of kernel.h for the parameters that a kernel may have");
    return integerList(call.operand(index));
  }
}

template <class F, class Pointer = Signature<F>::Pointer>
struct Adapter;

template <class F, class R, class... P>
struct Adapter<F, R (*)(P...)> {
  static constexpr std::array<bool, sizeof...(P) + 1> kSingle{(!kIs<P, Context> && !kIs<P, Tensors>)...};
  static constexpr std::array<bool, sizeof...(P) + 1> kVariadic{kIs<P, Tensors>...};
  static constexpr std::array<bool, sizeof...(P) + 1> kOptional{kIs<P, const Tensor*>...};

  static consteval size_t countBefore(const std::array<bool, sizeof...(P) + 1>& flags, size_t end = sizeof...(P)) {
    size_t count = 0;
    for (size_t i = 0; i < end; ++i) count += flags[i] ? 1 : 0;
    return count;
  }

  static consteval Arity arity() {
    if (countBefore(kVariadic) > 0) return {countBefore(kSingle), SIZE_MAX};
    size_t end = sizeof...(P);
    while (end > 0 && (kOptional[end - 1] || !kSingle[end - 1])) --end;
    return {countBefore(kSingle, end), countBefore(kSingle)};
  }

  template <size_t... I>
  static R apply(const F& function, const Call& call, std::index_sequence<I...> /*parameters*/) {
    [[maybe_unused]] const size_t spare = call.operands.size() - countBefore(kSingle);
    return function(unpack<P>(call, countBefore(kSingle, I) + countBefore(kVariadic, I) * spare, spare)...);
  }

  static void invoke(const void* function, const Call& call) {
    if constexpr (std::is_void_v<R>) {
      call.expectResults(0);
      apply(*static_cast<const F*>(function), call, std::index_sequence_for<P...>());
    } else {
      call.finish(apply(*static_cast<const F*>(function), call, std::index_sequence_for<P...>()));
    }
  }
};

}  // namespace unpacking

class Kernel {
 public:
  Kernel() = default;

  template <class F>
    requires(!std::same_as<F, Kernel>)
  Kernel(F function)
      : Kernel(unpacking::Adapter<F>::arity(), &unpacking::Adapter<F>::invoke,
               static_cast<const void*>(new F(std::move(function))), &destroy<F>) {}

  // From a function of the Call itself, for kernels that wrap others or are generic over their operands.
  template <std::invocable<const Call&> F>
  static Kernel raw(Arity arity, F function) {
    const auto invoke = [](const void* erased, const Call& call) { (*static_cast<const F*>(erased))(call); };
    return {arity, invoke, new F(std::move(function)), &destroy<F>};
  }

  explicit operator bool() const { return invoke_ != nullptr; }
  Arity arity() const { return arity_; }
  // Ill-formed unless the kernel takes this many operands.
  void verifyOperandCount(size_t count) const;

  void invoke(const Call& call) const { invoke_(function_.get(), call); }
  // Runs on other operands than an op's own.
  Tensors run(Context& context, Tensors operands, size_t resultCount) const;

 private:
  Kernel(Arity arity, void (*invoke)(const void*, const Call&), const void* function, void (*destroy)(const void*));

  template <class F>
  static void destroy(const void* function) {
    delete static_cast<const F*>(function);
  }

  Arity arity_;
  void (*invoke_)(const void*, const Call&) = nullptr;
  std::shared_ptr<const void> function_;
};

}  // namespace assay
