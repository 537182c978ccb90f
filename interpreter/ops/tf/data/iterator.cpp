// The ops that draw elements from datasets.
#include <algorithm>
#include <deque>

#include "interpreter/exec/marking.h"
#include "interpreter/ops/tf/data/kernel.h"
#include "interpreter/ops/tf/state/resources.h"
#include "interpreter/value/optional.h"

namespace assay {
namespace {

// The second result of an older op would delete the resource when it is dropped, as happens anyway.
Tensors withDeleter(Tensor handle, size_t resultCount) {
  if (resultCount == 2) return {std::move(handle), Tensor(dtype::variant)};
  return {std::move(handle)};
}

Iterator& iteratorIn(const Tensor& handle) { return handle.object<Iterator>("an iterator"); }

void finishPasses(Context& context) {
  Traversal traversal{context};
  finishPasses(traversal);
}

Kernel anonymousIterator(OpView& op) {
  return [spec = declaredElement(op), count = op.name() == "tf.AnonymousIteratorV2" ? 2U : 1U] {
    return withDeleter(makeResource(std::make_shared<Iterator>(spec)), count);
  };
}

Kernel namedIterator(OpView& op) {
  return [spec = declaredElement(op), name = ResourceName::privateUnlessShared(op)](Context& context) {
    return makeResource(findOrCreate<Iterator>(context, name, spec));
  };
}

Kernel oneShotIterator(OpView& op) {
  const Routine factory = op.function("dataset_factory");
  factory.verifySignature("the dataset factory", 0, 1);
  return [factory, spec = declaredElement(op), name = ResourceName::privateUnlessShared(op)](Context& context) {
    Tensor handle = makeResource(findOrCreate<Iterator>(context, name, spec));
    if (!iteratorIn(handle).started()) iteratorIn(handle).start(factory(context, {})[0]);
    return handle;
  };
}

// A dataset may capture the iterator that reads it. Neither would be freed unless the run's end stopped the iterator.
struct StartedIterators {
  ~StartedIterators() {
    for (const std::weak_ptr<Object>& iterator : all) {
      if (const Handle alive = iterator.lock()) static_cast<Iterator&>(*alive).stop();
    }
  }
  void add(const Handle& iterator) {
    std::erase_if(all, [&](const std::weak_ptr<Object>& other) { return other.expired() || other.lock() == iterator; });
    all.emplace_back(iterator);
  }

  std::vector<std::weak_ptr<Object>> all;
};

void start(Context& context, const Tensor& dataset, const Tensor& handle) {
  iteratorIn(handle).start(dataset);
  context.state<StartedIterators>().add(handle.handle());
  finishPasses(context);
}

void stop(Context& context, const Tensor& handle, const Tensor& /*deleter*/) {
  iteratorIn(handle).stop();
  finishPasses(context);
}

std::optional<Tensors> draw(Context& context, Iterator& iterator, const ElementSpec& spec) {
  Tensors element;
  const bool more = iterator.next(context, element);
  finishPasses(context);
  if (!more) return std::nullopt;
  spec.check(context, element);
  return element;
}

Tensors drawOrFail(Context& context, Iterator& iterator, const ElementSpec& spec, size_t count) {
  std::optional<Tensors> element = draw(context, iterator, spec);
  if (!element) failOutOfRange("the iterator is at the end of its dataset");
  require(element->size() == count, "the element has ", counted(element->size(), "component"), ", not ", count);
  return *std::move(element);
}

Kernel getNext(OpView& op) {
  return [spec = declaredElement(op), count = op.resultCount()](Context& context, const Tensor& handle) {
    return drawOrFail(context, iteratorIn(handle), spec, count);
  };
}

Kernel getNextAsOptional(OpView& op) {
  return [spec = declaredElement(op)](Context& context, const Tensor& handle) {
    Tensor optional = makeOptional(draw(context, iteratorIn(handle), spec));
    addMark(optional, stateMark(context, iteratorIn(handle)));
    return optional;
  };
}

// Resources that have been turned into strings. TensorFlow's strings hold addresses, so only their use is specified.
struct StringHandles {
  std::unordered_map<std::string, Handle> objects;
  std::unordered_map<const Object*, std::string> names;
};

Tensor toStringHandle(Context& context, const Tensor& handle) {
  auto& handles = context.state<StringHandles>();
  const auto entry = handles.names.try_emplace(handle.handle().get(), concat("iterator ", handles.names.size())).first;
  handles.objects[entry->second] = handle.handle();
  return Tensor::scalar(entry->second);
}

Kernel fromStringHandle(OpView& op) {
  op.ignore({"output_shapes"});
  return [](Context& context, const std::string& name) {
    const auto& objects = context.state<StringHandles>().objects;
    require(objects.contains(name), quoted(name), " is not the handle of an iterator");
    return makeResource(objects.at(name));
  };
}

// Deals the elements of one pass to its devices in turn.
struct MultiDeviceIterator : Container {
  MultiDeviceIterator(ElementSpec spec, size_t devices) : source(std::move(spec)), waiting(devices) {}
  std::string describe() const override { return "iterator for " + counted(waiting.size(), "device"); }

  Iterator source;
  std::vector<std::deque<Tensors>> waiting;
  size_t turn = 0;
  int64_t incarnation = 0;
};

Kernel multiDeviceIterator(OpView& op) {
  const size_t devices = op.attr<std::vector<std::string>>("devices").size();
  return [devices, spec = declaredElement(op), name = ResourceName::privateUnlessShared(op),
          anonymous = op.name() == "tf.AnonymousMultiDeviceIteratorV3"](Context& context) {
    return makeResource(anonymous ? std::make_shared<MultiDeviceIterator>(spec, devices)
                                  : findOrCreate<MultiDeviceIterator>(context, name, spec, devices));
  };
}

Tensor multiDeviceStart(const Tensor& dataset, const Tensor& handle, int64_t /*bufferSize*/) {
  auto& iterator = handle.object<MultiDeviceIterator>("a multi-device iterator");
  iterator.noteHeld(dataset);
  iterator.source.start(dataset);
  for (std::deque<Tensors>& queue : iterator.waiting) queue.clear();
  iterator.turn = 0;
  return Tensor::scalar(++iterator.incarnation);
}

Kernel getNextFromShard(OpView& op) {
  return [spec = declaredElement(op), count = op.resultCount()](Context& context, const Tensor& handle, int64_t shard,
                                                                int64_t incarnation) {
    auto& iterator = handle.object<MultiDeviceIterator>("a multi-device iterator");
    require(incarnation == iterator.incarnation, "the iterator is in pass ", iterator.incarnation, ", not ",
            incarnation);
    require(shard >= 0 && shard < std::ssize(iterator.waiting), "there is no shard ", shard);
    while (iterator.waiting[shard].empty()) {
      Tensors element = drawOrFail(context, iterator.source, spec, count);
      checkItemCount(std::ssize(iterator.waiting[iterator.turn]));
      iterator.waiting[iterator.turn].push_back(std::move(element));
      iterator.turn = (iterator.turn + 1) % iterator.waiting.size();
    }
    Tensors element = std::move(iterator.waiting[shard].front());
    iterator.waiting[shard].pop_front();
    return element;
  };
}

// The operands after the dataset are the initial state, one for each result, and then what the function captures.
Kernel reduce(OpView& op) {
  op.ignore({"use_inter_op_parallelism"});
  const Routine routine = op.function("f");
  const auto width = static_cast<int64_t>(op.resultCount());
  verify(op.operandCount() > op.resultCount(), "takes a dataset and an initial value for each result");
  routine.verifySignature("the function", routine.argumentTypes().size(), op.resultCount());
  return [=, spec = declaredElement(op)](Context& context, const Tensor& dataset, Tensors state) {
    const Closure function{routine, {state.begin() + width, state.end()}};
    state.resize(width);
    Traversal traversal{context, loosened(dataset.worstMark())};
    Tensors element;
    for (Cursor input(datasetIn(dataset)); input.next(traversal, element);) {
      std::ranges::move(element, std::back_inserter(state));
      function(traversal, state);
    }
    finishPasses(traversal);
    spec.check(context, state);
    traversal.markAll(state);
    return state;
  };
}

Kernel singleElement(OpView& op) {
  return [spec = declaredElement(op)](Context& context, const Tensor& dataset) {
    Traversal traversal{context};
    Cursor input(datasetIn(dataset));
    Tensors element;
    Tensors second;
    require(input.next(traversal, element), "the dataset is empty");
    require(!input.next(traversal, second), "the dataset has more than one element");
    finishPasses(traversal);
    spec.check(context, element);
    traversal.markAll(element);
    return element;
  };
}

Kernel cardinality(OpView& op) {
  if (!op.attr("cardinality_options", "").empty()) unsupported("cardinality_options are not supported");
  return [](const Tensor& dataset) { return Tensor::scalar(datasetIn(dataset)->cardinality); };
}

}  // namespace

void addTfIterator(Registry& ops) {
  constexpr OpTraits kHandle{.types = kResource};
  constexpr OpTraits kValue{.types = kVariant};
  const OpFacts advances = Fact::iterator | Fact::writes;
  ops.add("tf.AnonymousIterator", anonymousIterator, Fact::iterator);
  ops.add("tf.AnonymousIteratorV2", anonymousIterator, Fact::iterator);
  ops.add("tf.AnonymousIteratorV3", anonymousIterator, Fact::iterator);
  ops.add("tf.AnonymousMultiDeviceIteratorV3", multiDeviceIterator, Fact::iterator);
  ops.add("tf.DatasetCardinality", cardinality, kValue, Fact::dataset);
  ops.add("tf.DatasetToSingleElement", singleElement, kValue, Fact::dataset | givesContent(0));
  ops.add("tf.DeleteIterator", stop, kHandle, advances);
  ops.add("tf.Iterator", namedIterator, Fact::iterator | Fact::namesResource);
  ops.add("tf.IteratorFromStringHandle", fromStringHandle, Fact::iterator);
  ops.add("tf.IteratorFromStringHandleV2", fromStringHandle, Fact::iterator);
  ops.add("tf.IteratorGetNext", getNext, kHandle, advances | givesContent(0));
  ops.add("tf.IteratorGetNextAsOptional", getNextAsOptional, kHandle, advances | Fact::optional);
  ops.add("tf.IteratorGetNextSync", getNext, kHandle, advances | givesContent(0));
  ops.add("tf.IteratorToStringHandle", toStringHandle, kHandle, Fact::iterator);
  ops.add("tf.IteratorV2", namedIterator, Fact::iterator | Fact::namesResource);
  ops.add("tf.MakeIterator", start, kValue, advances | Fact::dataset);
  ops.add("tf.MultiDeviceIterator", multiDeviceIterator, Fact::iterator);
  ops.add("tf.MultiDeviceIteratorFromStringHandle", fromStringHandle, Fact::iterator);
  ops.add("tf.MultiDeviceIteratorGetNextFromShard", getNextFromShard, kHandle, advances | givesContent(0));
  ops.add("tf.MultiDeviceIteratorInit", multiDeviceStart, kValue, advances | Fact::dataset);
  ops.add("tf.MultiDeviceIteratorToStringHandle", toStringHandle, kHandle, Fact::iterator);
  ops.add("tf.OneShotIterator", oneShotIterator, Fact::iterator);
  ops.add("tf.ReduceDataset", reduce, kValue, Flow::forwarding | Fact::dataset);
}

}  // namespace assay
