// One step of an optimizer. Each is a rule for one element, whose parameters are in the order of the op's operands.
#include <algorithm>
#include <cmath>
#include <utility>

#include "interpreter/math/axes.h"
#include "interpreter/math/rows.h"
#include "interpreter/ops/tf/state/resources.h"

namespace assay {
namespace {

struct Flags {
  bool nesterov;
  bool updatesSlots;
  bool scalesLinear;
};

// Where one operand's elements are, and whether it has one for each element of the variables or one for all.
struct Stream {
  void* data;
  int64_t stride;
};
using Loop = void (*)(const Flags& flags, const Stream* streams, int64_t count);

struct Optimizer {
  // A letter for each operand: `v` is a variable, `g` the gradient and `s` a scalar. `+` is a scalar that must be
  // positive, `0` one that must not be negative and `-` one that must not be positive.
  std::string_view operands;
  // In f32, f64 and the complex types; null where the rule is not defined.
  std::array<Loop, 4> loops;
};

template <class Rule, class T, size_t... I>
constexpr Loop loopOf(std::index_sequence<I...> /*operands*/) {
  if constexpr (std::is_invocable_v<Rule, const Flags&, std::tuple_element_t<I - I, std::tuple<T&>>...>) {
    return [](const Flags& flags, const Stream* streams, int64_t count) {
      for (int64_t i = 0; i < count; ++i) Rule()(flags, static_cast<T*>(streams[I].data)[i * streams[I].stride]...);
    };
  } else {
    return nullptr;
  }
}

template <size_t kSize, class Rule>
constexpr Optimizer optimizer(const char (&operands)[kSize], Rule /*rule*/) {
  constexpr auto kOperands = std::make_index_sequence<kSize - 1>();
  return {operands,
          {loopOf<Rule, float>(kOperands), loopOf<Rule, double>(kOperands), loopOf<Rule, Complex64>(kOperands),
           loopOf<Rule, Complex128>(kOperands)}};
}

template <Real T>
T sign(T x) {
  return std::isnan(x) ? x : static_cast<T>((x > 0) - (x < 0));
}

// Moves x toward zero by the L1 penalty, and shrinks it by the L2 one.
template <Real T>
T proximal(T x, T rate, T l1, T l2) {
  return (l1 > 0 ? sign(x) * std::max(std::abs(x) - rate * l1, T(0)) : x) / (1 + l2 * rate);
}

template <Inexact T>
T adamRate(T rate, T beta1Power, T beta2Power) {
  return rate * std::sqrt(T(1) - beta2Power) / (T(1) - beta1Power);
}

template <Real T>
void ftrl(const Flags& flags, T& x, T& sum, T& linear, T g, T rate, T l1, T l2, T shrinkage, T power) {
  const auto scaled = [&](T squares) { return power == T(-0.5) ? std::sqrt(squares) : std::pow(squares, -power); };
  const T before = scaled(sum);
  sum += g * g;
  const T after = scaled(sum);
  const T shrunk = shrinkage == 0 ? g : g + 2 * shrinkage * x;
  linear += flags.scalesLinear ? shrunk * rate - (after - before) * x : shrunk - (after - before) / rate * x;
  const T threshold = flags.scalesLinear ? l1 * rate : l1;
  const T quadratic = flags.scalesLinear ? after + 2 * l2 * rate : after / rate + 2 * l2;
  x = std::abs(linear) > threshold ? (threshold * sign(linear) - linear) / quadratic : 0;
}

constexpr Optimizer kAdadelta =
    optimizer("vvvsssg", []<Inexact T>(const Flags&, T& x, T& squares, T& updates, T rate, T rho, T epsilon, T g) {
      squares = squares * rho + g * g * (T(1) - rho);
      const T update = std::sqrt(updates + epsilon) / std::sqrt(squares + epsilon) * g;
      x -= update * rate;
      updates = updates * rho + update * update * (T(1) - rho);
    });

constexpr Optimizer kAdagrad = optimizer("vvsg", []<Inexact T>(const Flags& flags, T& x, T& squares, T rate, T g) {
  if (flags.updatesSlots) squares += g * g;
  x -= g * rate / std::sqrt(squares);
});

constexpr Optimizer kAdagradV2 =
    optimizer("vvssg", []<Inexact T>(const Flags& flags, T& x, T& squares, T rate, T epsilon, T g) {
      if (flags.updatesSlots) squares += g * g;
      x -= g * rate / (std::sqrt(squares) + epsilon);
    });

constexpr Optimizer kAdagradDa =
    optimizer("vvvgssss", []<Real T>(const Flags&, T& x, T& sum, T& squares, T g, T rate, T l1, T l2, T step) {
      sum += g;
      squares += g * g;
      x = -rate * (l1 > 0 ? sign(sum) * std::max(std::abs(sum) - step * l1, T(0)) : sum) /
          (l2 * step * rate + std::sqrt(squares));
    });

constexpr Optimizer kAdam =
    optimizer("vvvssssssg", []<Inexact T>(const Flags& flags, T& x, T& m, T& v, T beta1Power, T beta2Power, T rate,
                                          T beta1, T beta2, T epsilon, T g) {
      m += (g - m) * (T(1) - beta1);
      v += (g * g - v) * (T(1) - beta2);
      const T direction = flags.nesterov ? g * (T(1) - beta1) + beta1 * m : m;
      x -= direction * adamRate(rate, beta1Power, beta2Power) / (std::sqrt(v) + epsilon);
    });

constexpr Optimizer kAmsgrad =
    optimizer("vvvvssssssg", []<Real T>(const Flags&, T& x, T& m, T& v, T& peak, T beta1Power, T beta2Power, T rate,
                                        T beta1, T beta2, T epsilon, T g) {
      m += (g - m) * (1 - beta1);
      v += (g * g - v) * (1 - beta2);
      peak = std::max(peak, v);
      x -= m * adamRate(rate, beta1Power, beta2Power) / (std::sqrt(peak) + epsilon);
    });

constexpr Optimizer kAdaMax = optimizer(
    "vvvsssssg", []<Real T>(const Flags&, T& x, T& m, T& v, T beta1Power, T rate, T beta1, T beta2, T epsilon, T g) {
      m += (g - m) * (1 - beta1);
      v = std::max(beta2 * v, std::abs(g));
      x -= rate / (1 - beta1Power) * (m / (v + epsilon));
    });

constexpr Optimizer kAddSign =
    optimizer("vvssssg", []<Real T>(const Flags&, T& x, T& m, T rate, T alpha, T decay, T beta, T g) {
      m = m * beta + g * (1 - beta);
      x -= rate * (alpha + decay * sign(g) * sign(m)) * g;
    });

constexpr Optimizer kPowerSign =
    optimizer("vvssssg", []<Real T>(const Flags&, T& x, T& m, T rate, T logBase, T decay, T beta, T g) {
      m = m * beta + g * (1 - beta);
      x -= rate * static_cast<T>(std::exp(static_cast<double>(logBase * decay * sign(g) * sign(m)))) * g;
    });

constexpr Optimizer kFtrl =
    optimizer("vvvgssss", []<Real T>(const Flags& flags, T& x, T& sum, T& linear, T g, T rate, T l1, T l2, T power) {
      ftrl(flags, x, sum, linear, g, rate, l1, l2, T(0), power);
    });

constexpr Optimizer kFtrlV2 =
    optimizer("vvvgsssss", []<Real T>(const Flags& flags, T& x, T& sum, T& linear, T g, T rate, T l1, T l2, T shrinkage,
                                      T power) { ftrl(flags, x, sum, linear, g, rate, l1, l2, shrinkage, power); });

// Only the sparse kernels check the signs.
constexpr Optimizer kSparseFtrl{"vvvg+00-", kFtrl.loops};
constexpr Optimizer kSparseFtrlV2{"vvvg+000-", kFtrlV2.loops};

constexpr Optimizer kGradientDescent =
    optimizer("vsg", []<Inexact T>(const Flags&, T& x, T rate, T g) { x -= g * rate; });

constexpr Optimizer kKerasMomentum =
    optimizer("vvsgs", []<Inexact T>(const Flags& flags, T& x, T& velocity, T rate, T g, T momentum) {
      velocity = velocity * momentum - g * rate;
      x += flags.nesterov ? velocity * momentum - g * rate : velocity;
    });

constexpr Optimizer kMomentum =
    optimizer("vvsgs", []<Inexact T>(const Flags& flags, T& x, T& sum, T rate, T g, T momentum) {
      sum = sum * momentum + g;
      x -= flags.nesterov ? g * rate + sum * momentum * rate : sum * rate;
    });

constexpr Optimizer kProximalAdagrad =
    optimizer("vv+00g", []<Real T>(const Flags&, T& x, T& squares, T rate, T l1, T l2, T g) {
      squares += g * g;
      const T adapted = rate / std::sqrt(squares);
      x = proximal(x - g * adapted, adapted, l1, l2);
    });

constexpr Optimizer kProximalGradientDescent = optimizer(
    "vsssg", []<Real T>(const Flags&, T& x, T rate, T l1, T l2, T g) { x = proximal(x - g * rate, rate, l1, l2); });

constexpr Optimizer kRmsProp = optimizer(
    "vvvssssg", []<Inexact T>(const Flags&, T& x, T& square, T& velocity, T rate, T rho, T momentum, T epsilon, T g) {
      square += (g * g - square) * (T(1) - rho);
      velocity = velocity * momentum + g * rate / std::sqrt(square + epsilon);
      x -= velocity;
    });

constexpr Optimizer kCenteredRmsProp = optimizer(
    "vvvvssssg",
    []<Inexact T>(const Flags&, T& x, T& mean, T& square, T& velocity, T rate, T rho, T momentum, T epsilon, T g) {
      square += (g * g - square) * (T(1) - rho);
      mean += (g - mean) * (T(1) - rho);
      velocity = velocity * momentum + g * rate / std::sqrt(square - mean * mean + epsilon);
      x -= velocity;
    });

bool isScalar(char role) { return role != 'v' && role != 'g'; }

void checkScalar(char role, const Tensor& scalar) {
  math::requireRank(scalar, 0, "each hyperparameter");
  const auto value = elementAt<double>(scalar, 0);
  require(role != '+' || value > 0, "the learning rate must be positive, got ", value);
  require(role != '0' || value >= 0, "a rate or penalty must not be negative, got ", value);
  require(role != '-' || value <= 0, "the power of the learning rate must not be positive, got ", value);
}

// The rows of the variables that the rows of the gradient update. A dense gradient is one row that spans them.
Ints updatedRows(const Tensor& variable, const Tensor& gradient, const Tensor& indices) {
  if (!indices) {
    math::requireSameShape(variable, gradient);
    return {0};
  }
  math::requireRank(indices, 1, "the indices");
  require(gradient.shape() == math::joinShapes({indices.size()}, math::rowShapeOf(variable)), gradient,
          " is not a gradient for ", counted(indices.size(), "row"), " of ", variable);
  const Ints rows = integers(indices);
  for (const int64_t row : rows) require(row >= 0 && row < variable.dim(0), variable, " has no row ", row);
  return rows;
}

void applyStep(std::string_view roles, Loop loop, const Flags& flags, const Tensors& operands, const Tensor& indices) {
  const Tensor& gradient = operands[roles.find('g')];
  const ElementType compute = computeType(gradient.type());
  Tensors values;
  for (size_t i = 0; i < roles.size(); ++i) {
    const Tensor value = roles[i] == 'v' ? readVariable(operands[i]) : operands[i];
    if (isScalar(roles[i])) checkScalar(roles[i] == '+' && flags.scalesLinear ? '0' : roles[i], value);
    if (roles[i] == 'v') requireVariableType(value, gradient.type());
    if (roles[i] == 'v' && i > 0) math::requireSameShape(values[0], value);
    values.push_back(convert(value, compute));
  }
  const Ints rows = updatedRows(values[0], gradient, indices);
  // Without the variables' own shares, their elements are updated in place.
  for (size_t i = 0; roles[i] == 'v'; ++i)
    writeVariable(operands[i], values[i].type() == gradient.type() ? Tensor() : values[i]);
  const int64_t length = rows.empty() ? 0 : gradient.size() / std::ssize(rows);
  std::vector<Stream> streams(roles.size());
  for (int64_t position = 0; position < std::ssize(rows); ++position) {
    for (size_t i = 0; i < roles.size(); ++i) {
      const int64_t stride = isScalar(roles[i]) ? 0 : 1;
      const int64_t start = (roles[i] == 'v' ? rows[position] : position) * length * stride;
      streams[i] = {static_cast<std::byte*>(values[i].mutableData()) + start * compute.bytes(), stride};
    }
    loop(flags, streams.data(), length);
  }
  for (size_t i = 0; roles[i] == 'v'; ++i) writeVariable(operands[i], convert(values[i], gradient.type()));
}

// A sparse op takes indices after the gradient.
Kernel optimizerKernel(OpView& op, const Optimizer& optimizer, bool sparse) {
  op.ignore({"use_locking"});
  const Flags flags{op.attr("use_nesterov", false), op.attr("update_slots", true),
                    op.attr("multiply_linear_by_lr", false)};
  const size_t gradient = optimizer.operands.find('g');
  const ElementType type = op.operandType(gradient).element;
  constexpr std::array kTypes{dtype::f32, dtype::f64, dtype::c64, dtype::c128};
  const Loop loop =
      type.is(kInexact) ? optimizer.loops.at(std::ranges::find(kTypes, computeType(type)) - kTypes.begin()) : nullptr;
  verify(loop != nullptr, "does not take elements of type ", type);
  const size_t count = optimizer.operands.size() + (sparse ? 1 : 0);
  return Kernel::raw({count, count}, [=, roles = optimizer.operands](const Call& call) {
    call.expectResults(0);
    Tensors operands = call.take(0, count);
    Tensor indices;
    if (sparse) {
      indices = std::move(operands[gradient + 1]);
      operands.erase(operands.begin() + static_cast<int64_t>(gradient) + 1);
    }
    applyStep(roles, loop, flags, operands, indices);
  });
}

OpFacts factsOf(const Optimizer& optimizer, bool isSparse) {
  if (!isSparse) return Flow::elementwise;
  return indexedBy({static_cast<int>(optimizer.operands.find('g')) + 1});
}

}  // namespace

void addTfOptimizer(Registry& ops) {
  enum Forms : uint8_t { dense = 1, sparse = 2, byReference = 4 };
  const auto add = [&](const std::string& name, const Optimizer& optimizer, int forms) {
    const uint64_t variables = (uint64_t{1} << optimizer.operands.find_first_not_of('v')) - 1;
    for (const Forms form : {dense, sparse}) {
      if ((forms & form) == 0) continue;
      const std::string stem = (form == sparse ? "SparseApply" : "Apply") + name;
      const Binder binder = [&optimizer, form](OpView& op) { return optimizerKernel(op, optimizer, form == sparse); };
      const OpFacts facts = factsOf(optimizer, form == sparse);
      if ((forms & byReference) != 0) {
        addWithReferenceTwin(ops, "tf.Resource" + stem, "tf." + stem, binder, facts, variables);
      } else {
        ops.add("tf.Resource" + stem, binder, {.types = kResource}, Fact::variable | Fact::writes | facts);
      }
    }
  };
  add("AdaMax", kAdaMax, dense | byReference);
  add("Adadelta", kAdadelta, dense | sparse | byReference);
  add("Adagrad", kAdagrad, dense | sparse | byReference);
  add("AdagradDA", kAdagradDa, dense | sparse | byReference);
  add("AdagradV2", kAdagradV2, dense | sparse | byReference);
  add("Adam", kAdam, dense | byReference);
  add("AdamWithAmsgrad", kAmsgrad, dense);
  add("AddSign", kAddSign, dense | byReference);
  add("CenteredRMSProp", kCenteredRmsProp, dense | sparse | byReference);
  add("Ftrl", kFtrl, dense | byReference);
  add("Ftrl", kSparseFtrl, sparse | byReference);
  add("FtrlV2", kFtrlV2, dense | byReference);
  add("FtrlV2", kSparseFtrlV2, sparse | byReference);
  add("GradientDescent", kGradientDescent, dense | byReference);
  add("KerasMomentum", kKerasMomentum, dense | sparse);
  add("Momentum", kMomentum, dense | sparse | byReference);
  add("PowerSign", kPowerSign, dense | byReference);
  add("ProximalAdagrad", kProximalAdagrad, dense | sparse | byReference);
  add("ProximalGradientDescent", kProximalGradientDescent, dense | sparse | byReference);
  add("RMSProp", kRmsProp, dense | sparse | byReference);
}

}  // namespace assay
