// The ops of `memref` and `affine` that read and write memory. The two dialects differ only in how they give indices.
#include <unordered_map>

#include "interpreter/exec/memory.h"
#include "interpreter/exec/races.h"
#include "interpreter/exec/shortcuts.h"
#include "interpreter/ir/affine.h"
#include "interpreter/ir/memory_effects.h"
#include "interpreter/ops/memref/combining.h"
#include "interpreter/ops/memref/views.h"

namespace assay {
namespace {

using memref::Indices;

// A memref among an op's operands, and the operands after it that say where in it.
class Address {
 public:
  // Without a map, those are the indices themselves.
  Address(OpView& op, size_t operand, const char* map) : site_(op.op()), operand_(operand) {
    const Type& type = op.operandType(operand);
    verify(type.form == Type::Form::buffer && type.shape, "operand ", operand, " must be a ranked memref, got ", type);
    if (const ir::Attribute written = op.find(map)) {
      map_ = ir::AffineMap(written);
      verify(map_.results.size() == type.shape->size(), "the map must have one result for each axis of ", type);
    } else {
      for (size_t& axis = map_.dimensionCount; axis < type.shape->size(); ++axis)
        map_.results.push_back({.terms = {{axis, 1}}});
    }
    isLinear_ = std::ranges::all_of(map_.results, &ir::AffineSum::isLinear);
    verify(end() <= op.operandCount(), "has too few indices");
  }

  size_t end() const { return operand_ + 1 + map_.inputCount(); }
  // For an op that loads or stores the one element there.
  Address declared(const OpView& op) const {
    if (isLinear_) declareAccess(op, {operand_, map_});
    return *this;
  }
  ir::Op site() const { return site_; }
  const Tensor& memref(const Call& call) const { return call.operand(operand_); }
  Access access(const Call& call) const { return {call.context, site_, memref(call)}; }

  Indices indices(const Call& call) const {
    const Indices inputs = memref::indicesOf(call, operand_ + 1, map_.inputCount());
    Indices indices;
    for (const ir::AffineSum& result : map_.results) indices.push_back(result(inputs));
    return indices;
  }

  // Inner loops spend their time here, so the common case makes no list of indices.
  int64_t position(const Buffer& buffer, const Call& call) const {
    if (!isLinear_ || !buffer.lanes.empty()) return buffer.positionOf(indices(call));
    int64_t position = buffer.offset;
    for (size_t axis = 0; const ir::AffineSum& result : map_.results) {
      int64_t index = result.constant;
      for (const auto [input, factor] : result.terms)
        index += factor * memref::indexOf(call.operand(operand_ + 1 + input));
      if (static_cast<uint64_t>(index) >= static_cast<uint64_t>(buffer.sizes[axis]))
        buffer.refuseIndices(indices(call));
      position += index * buffer.strides[axis++];
    }
    return position;
  }
  int64_t position(const Call& call) const { return position(bufferOf(memref(call)), call); }

 private:
  ir::Op site_;
  size_t operand_;
  ir::AffineMap map_;
  bool isLinear_;
};

Kernel load(OpView& op) {
  op.ignore({"alignment", "nontemporal"});
  return Kernel::raw({}, [from = Address(op, 0, "map").declared(op)](const Call& call) {
    const Access access = from.access(call);
    const Buffer& buffer = access.buffer();
    call.results[0] =
        buffer.lanes.empty() ? access.loadAt(from.position(buffer, call)) : access.load(from.indices(call));
  });
}

Kernel store(OpView& op) {
  op.ignore({"alignment", "nontemporal"});
  return Kernel::raw({}, [to = Address(op, 1, "map").declared(op)](const Call& call) {
    const Access access = to.access(call);
    const Buffer& buffer = access.buffer();
    if (buffer.lanes.empty()) return access.storeAt(to.position(buffer, call), call.operand(0));
    access.store(to.indices(call), call.operand(0));
  });
}

// The part of a memref that a vector covers along the last axes.
Tensor windowOf(const Address& address, const Call& call, const Shape& vector) {
  const Buffer& buffer = bufferOf(address.memref(call));
  const Indices start = address.indices(call);
  if (!buffer.lanes.empty() || vector.size() > start.size())
    unsupported("a vector of shape ", vector, " in ", buffer.describe(), " is not supported");
  memref::Box box{Ints(start.begin(), start.end()), Shape(start.size() - vector.size(), 1), Ints(start.size(), 1)};
  box.sizes.insert(box.sizes.end(), vector.begin(), vector.end());
  return memrefOf(memref::boxOf(buffer, box));
}

Kernel vectorLoad(OpView& op) {
  return Kernel::raw({}, [from = Address(op, 0, "map"), &type = op.resultType()](const Call& call) {
    const Shape shape = vectorShape(type, call.context.options().vscale);
    const Tensor window = windowOf(from, call, shape);
    call.finish(Access(call.context, from.site(), window).read().reshaped(shape));
  });
}

Kernel vectorStore(OpView& op) {
  return Kernel::raw({}, [to = Address(op, 1, "map")](const Call& call) {
    const Tensor window = windowOf(to, call, call.operand(0).shape());
    Access(call.context, to.site(), window).write(call.operand(0).reshaped(bufferOf(window).sizes));
  });
}

Kernel prefetch(OpView& op) {
  op.ignore({"isDataCache", "isWrite", "localityHint", "map"});
  return [](const Tensors&) {};
}

// No order is promised, so an element is free if the copy overwrites the place that it comes from.
void markOverwritten(const Buffer& from, const Buffer& to, Tensor& values) {
  const auto bytesOf = [](const Buffer& buffer) {
    Ints places = memref::positionsOf(buffer);
    for (int64_t& place : places) place = buffer.base + place * buffer.element.bytes();
    return places;
  };
  const Ints sources = bytesOf(from);
  std::unordered_map<int64_t, int64_t> writers;
  for (int64_t at = 0; const int64_t target : bytesOf(to)) {
    if (target != sources[at]) writers[target] = at;
    ++at;
  }
  markWhere(values, Mark::free, [&](int64_t at) { return writers.contains(sources[at]); });
}

Kernel copy(OpView& op) {
  return [site = op.op()](Context& context, const Tensor& source, const Tensor& target) {
    const Access from(context, site, source);
    const Access to(context, site, target);
    if (from.buffer().sizes != to.buffer().sizes)
      to.buffer().refuse(concat(from.buffer().describe(), " is copied to ", to.buffer().describe()));
    Tensor values = from.read();
    if (from.buffer().allocation == to.buffer().allocation) markOverwritten(from.buffer(), to.buffer(), values);
    to.write(values);
  };
}

// In a parallel loop, what an update finds depends on the order of the iterations. So does what updates leave, unless
// they commute. A run under a `choice` takes one order, and marks nothing.
template <class Update>
Kernel atomically(const OpView& op, const Address& address, bool dependsOnOrder, const Update& update) {
  const bool isUsed = !op.op().results()[0].users().empty();
  return Kernel::raw({}, [=](const Call& call) {
    Access access = address.access(call);
    access.beAtomic();
    const int64_t position = address.position(call);
    const bool marksOrder = call.context.options().choice == 0 && call.context.state<Schedule>().isParallel();
    Tensor old = access.loadAt(position);
    Tensor value = update(call, old);
    if (marksOrder && dependsOnOrder && access.isContended(position)) addMark(value, Mark::free);
    access.storeAt(position, value);
    if (marksOrder && isUsed) addMark(old, Mark::free);
    call.finish(std::move(old));
  });
}

Kernel atomicUpdate(OpView& op) {
  const memref::Combiner combine(op.find("kind"), op.resultType().element);
  return atomically(op, Address(op, 1, "map"), combine.dependsOnOrder(),
                    [combine](const Call& call, const Tensor& old) { return combine(old, call.operand(0)); });
}

Kernel genericAtomicUpdate(OpView& op) {
  return atomically(op, Address(op, 0, "map"), true, [body = op.region(0)](const Call& call, const Tensor& old) {
    return body(call.context, {old}).at(0);
  });
}

// Until a transfer is waited for, its target holds anything.
struct Transfers {
  struct Pending {
    std::pair<std::shared_ptr<Allocation>, int64_t> tag;
    Tensor target;
    Ints positions;
    Tensor values;
  };
  std::vector<Pending> pending;
};

std::pair<std::shared_ptr<Allocation>, int64_t> tagAt(const Address& tag, const Call& call) {
  return {tag.access(call).buffer().allocation, tag.position(call)};
}

// `count` elements from an address on, in chunks of `chunk` that are `stride` apart.
Ints transferred(const Address& address, const Call& call, int64_t count, int64_t stride, int64_t chunk) {
  const Buffer& buffer = address.access(call).buffer();
  const int64_t lanes = buffer.laneCount();
  if (count < 0 || chunk <= 0 || count > buffer.allocation->bytes / buffer.element.bytes())
    buffer.refuse(
        concat("a transfer of ", count, " elements in chunks of ", chunk, " does not fit ", buffer.describe()));
  Ints positions;
  const int64_t start = count == 0 ? 0 : address.position(call);
  for (int64_t at = 0; at < count * lanes; ++at)
    positions.push_back(start + at / (chunk * lanes) * stride * lanes + at % (chunk * lanes));
  return positions;
}

// The count stands before the tag in `memref`, and after it in `affine`. A stride is that of the slower memory.
template <bool kCountIsFirst>
Kernel startTransfer(OpView& op) {
  const Address from(op, 0, "src_map");
  const Address to(op, from.end(), "dst_map");
  const Address tag(op, to.end() + (kCountIsFirst ? 1 : 0), "tag_map");
  const size_t countAt = kCountIsFirst ? to.end() : tag.end();
  const size_t strideAt = tag.end() + (kCountIsFirst ? 0 : 1);
  const std::vector<ir::Value> operands = op.op().operands();
  const bool isTargetSlower = ir::memorySpaceOf(operands[from.end()]) < ir::memorySpaceOf(operands[0]);
  return Kernel::raw({}, [=](const Call& call) {
    const int64_t count = memref::indexOf(call.operand(countAt));
    const Indices steps = call.operands.size() > strideAt ? memref::indicesOf(call, strideAt, 2) : Indices{1, 1};
    const auto along = [&](const Address& address, bool isStrided) {
      return transferred(address, call, count, isStrided ? steps[0] : 1, isStrided ? steps[1] : 1);
    };
    const Ints sources = along(from, !isTargetSlower);
    Tensor unknown(from.access(call).buffer().element, {std::ssize(sources)});
    Transfers::Pending transfer{tagAt(tag, call), to.memref(call), along(to, isTargetSlower),
                                from.access(call).gather(sources, unknown)};
    if (call.context.sawUnspecified) {
      for (size_t i = 0; i < call.operands.size(); ++i) addMark(transfer.values, loosened(call.operand(i).worstMark()));
    }
    addMark(unknown, Mark::free);
    to.access(call).scatter(transfer.positions, unknown);
    call.context.state<Transfers>().pending.push_back(std::move(transfer));
  });
}

Kernel awaitTransfer(OpView& op) {
  return Kernel::raw({}, [tag = Address(op, 0, "tag_map")](const Call& call) {
    std::vector<Transfers::Pending>& pending = call.context.state<Transfers>().pending;
    const auto found = std::ranges::find(pending, tagAt(tag, call), &Transfers::Pending::tag);
    if (found == pending.end()) return;
    Access(call.context, tag.site(), found->target).scatter(found->positions, found->values);
    pending.erase(found);
  });
}

}  // namespace

void addMemoryAccess(Registry& ops) {
  const OpFacts reads = memref::onBuffers(OperandSet::from(1));
  const OpFacts stores = memref::onBuffers(OperandSet::from(2)) | Fact::writes;
  for (const std::string dialect : {"affine", "memref"}) {
    ops.add(dialect + ".dma_start", dialect == "memref" ? startTransfer<true> : startTransfer<false>,
            reads | Fact::writes);
    ops.add(dialect + ".dma_wait", awaitTransfer, reads | Fact::effects);
    ops.add(dialect + ".load", load, reads);
    ops.add(dialect + ".prefetch", prefetch, Flow::forwarding);
    ops.add(dialect + ".store", store, stores);
  }
  ops.add("affine.vector_load", vectorLoad, reads);
  ops.add("affine.vector_store", vectorStore, stores);
  ops.add("memref.atomic_rmw", atomicUpdate, stores);
  ops.addTerminator("memref.atomic_yield");
  ops.add("memref.copy", copy, memref::onBuffers() | Fact::writes);
  ops.add("memref.generic_atomic_rmw", genericAtomicUpdate, reads | Fact::writes | Fact::appliesToElements);
}

}  // namespace assay
