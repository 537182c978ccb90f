// Values that come into a process or leave it: send and recv, infeed and outfeed.
#include "interpreter/ops/hlo/constraints.h"
#include "interpreter/ops/hlo/definition.h"
#include "interpreter/ops/hlo/process_groups.h"
#include "interpreter/value/literal.h"

namespace assay {
namespace {

using namespace hlo;
using Types = std::vector<const Type*>;

constexpr int64_t kDeviceToDevice = 1;
constexpr int64_t kDeviceToHost = 2;
constexpr int64_t kHostToDevice = 3;

// The types before the token that ends a list.
Types payloadOf(Types types, std::string_view what) {
  verify(!types.empty() && types.back()->element == dtype::token, "the last of the ", what, " must be a token");
  types.pop_back();
  for (const Type* type : types) {
    verify(type->form == Type::Form::tensor, "the ", what, " before the token must be tensors, got ", *type);
  }
  return types;
}

void verifyOutgoing(const OpView& op) {
  payloadOf(operandTypes(op), "operands");
  verify(payloadOf(resultTypes(op), "results").empty(), "gives only a token");
}

Types incomingTypes(const OpView& op) {
  verify(payloadOf(operandTypes(op), "operands").empty(), "takes only a token");
  return payloadOf(resultTypes(op), "results");
}

Tensors arrived(Tensors values, const Types& types) {
  require(values.size() == types.size(), "expects ", counted(types.size(), "value"), ", but gets ", values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    require(conforms(values[i], *types[i]), "expects ", *types[i], ", but gets ", values[i]);
  }
  values.emplace_back(dtype::token);
  return values;
}

// The attributes of send and recv.
struct Link {
  Link(OpView& op, int64_t hostType)
      : channel(op), withHost(op.attr("is_host_transfer", false)), pairs(op.find("source_target_pairs")) {
    op.attr<ir::Attribute>("channel_handle");
    const int64_t wanted = withHost ? hostType : kDeviceToDevice;
    verify(op.op().dialect() == "mhlo" || channel.type == wanted, "a transfer ",
           withHost ? "with the host" : "between devices", " needs a channel of type ", wanted, ", got ", channel.type);
  }

  // Absent if there are pairs, and none has the running process at this end (0 for the source, 1 for the target).
  std::optional<ProcessGrid::Route> route(const ProcessGrid& grid, size_t end) const {
    if (withHost || pairs.empty()) return ProcessGrid::Route{channel.id};
    const Numbering numbering = grid.partitions() > 1 ? numberingByChannel(channel) : Numbering::replicas;
    for (const Ints& pair : pairs.ownPairs(grid, numbering)) {
      if (pair[end] == grid.self()) return ProcessGrid::Route{channel.id, pair[1]};
    }
    return std::nullopt;
  }

  Channel channel;
  bool withHost;
  SourceTargetPairs pairs;
};

Kernel send(OpView& op) {
  const Link link(op, kDeviceToHost);
  verifyOutgoing(op);
  return [link](Context& context, Tensors values, const Tensor& token) {
    ProcessGrid& grid = ProcessGrid::of(context);
    if (const auto route = link.route(grid, 0)) grid.send(*route, std::move(values), /*mustArrive=*/!link.withHost);
    return token;
  };
}

Kernel recv(OpView& op) {
  const Link link(op, kHostToDevice);
  return [link, types = incomingTypes(op)](Context& context, const Tensor& /*token*/) {
    ProcessGrid& grid = ProcessGrid::of(context);
    if (const auto route = link.route(grid, 1)) return arrived(grid.receive(context, *route), types);
    Tensors zeros;
    for (const Type* type : types) {
      verify(isStatic(type->shape), "the results must have static shapes, got ", *type);
      zeros.push_back(zerosOf(type->element, *type->shape));
    }
    return arrived(std::move(zeros), types);
  };
}

Kernel infeed(OpView& op) {
  op.ignore({"infeed_config"});
  const Types types = incomingTypes(op);
  if (const auto layouts = op.optionalAttr<std::vector<ir::Attribute>>("layout")) {
    verify(layouts->size() == types.size(), "has ", counted(layouts->size(), "layout"), " for ",
           counted(types.size(), "tensor"));
    for (const ir::Attribute& layout : *layouts) layout.as<Ints>();
  }
  return [types](Context& context, const Tensor& /*token*/) {
    std::deque<Tensor>& queue = ProcessGrid::of(context).infeed;
    require(queue.size() >= types.size(), "needs ", counted(types.size(), "tensor"), ", but the infeed queue holds ",
            queue.size(), "; the `infeed` of interpreter.run_parallel fills it");
    const auto end = queue.begin() + std::ssize(types);
    Tensors values(queue.begin(), end);
    queue.erase(queue.begin(), end);
    return arrived(std::move(values), types);
  };
}

Kernel outfeed(OpView& op) {
  op.ignore({"outfeed_config"});
  verifyOutgoing(op);
  return [](Context& context, const Tensors& values, const Tensor& token) {
    for (const Tensor& value : values) context.print(concat("outfeed: ", literalText(value), "\n"));
    return token;
  };
}

}  // namespace

void addHloTransfers(Registry& ops) {
  const Registry::Shared all(ops, Fact::effects);
  hlo::add(ops, "infeed", infeed);
  hlo::add(ops, "outfeed", outfeed);
  hlo::add(ops, "recv", recv);
  hlo::add(ops, "send", send);
}

}  // namespace assay
