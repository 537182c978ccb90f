#include "interpreter/ops/tf/data/dataset.h"

#include <algorithm>

#include <llvm/ADT/ScopeExit.h>

#include "interpreter/exec/code.h"
#include "interpreter/exec/marking.h"

namespace assay {
namespace {

bool shapeFits(const Tensor& value, const PartialShape& shape) {
  if (!shape || value.isInline()) return !shape || shape->empty();
  return std::ranges::equal(value.shape(), *shape,
                            [](int64_t size, int64_t declared) { return declared == kDynamic || declared == size; });
}

std::string elementText(std::span<const Tensor> element) {
  std::string text;
  for (const Tensor& component : element) text += concat(text.empty() ? "" : ", ", component);
  return "(" + text + ")";
}

}  // namespace

bool ElementSpec::fits(std::span<const Tensor> element) const {
  if ((shapes && shapes->size() != element.size()) || (types && types->size() != element.size())) return false;
  for (size_t i = 0; i < element.size(); ++i) {
    if ((shapes && !shapeFits(element[i], (*shapes)[i])) || (types && element[i].type() != (*types)[i])) return false;
  }
  return true;
}

bool ElementSpec::agrees(const ElementSpec& other) const {
  return (!shapes || !other.shapes || std::ranges::equal(*shapes, *other.shapes, compatible)) &&
         (!types || !other.types || *types == *other.types);
}

void ElementSpec::check(Context& context, std::span<const Tensor> element) const {
  if (fits(element)) return;
  contradict(context, op, "an element", concat(elementText(element), ", but the op declares ", *this));
}

void appendText(std::string& out, const ElementSpec& spec) {
  const size_t shapeCount = spec.shapes ? spec.shapes->size() : 0;
  const size_t typeCount = spec.types ? spec.types->size() : 0;
  out += "(";
  for (size_t index = 0; index < std::max(shapeCount, typeCount); ++index) {
    const PartialShape shape = index < shapeCount ? (*spec.shapes)[index] : std::nullopt;
    out += index == 0 ? "" : ", ";
    out += index < typeCount ? tensorTypeText(shape, (*spec.types)[index].name()) : shapeText(shape);
  }
  out += ")";
}

void Traversal::markAll(std::span<Tensor> values) const {
  if (mark == Mark::defined) return;
  context.sawUnspecified = true;
  addMark(values, withShape(mark));
}

std::string Dataset::describe() const { return spec == nullptr ? "dataset" : concat("dataset of ", *spec); }

bool Dataset::fits(std::span<const Type> subtypes) const {
  ElementSpec declared{std::vector<PartialShape>(), std::vector<ElementType>(), {}};
  for (const Type& type : subtypes) {
    declared.shapes->push_back(type.shape);
    declared.types->push_back(type.element);
  }
  return spec == nullptr || spec->agrees(declared);
}

Tensor makeDataset(int64_t cardinality, std::function<Producer()> open) {
  auto dataset = std::make_shared<Dataset>();
  dataset->cardinality = cardinality;
  dataset->open = std::move(open);
  return makeVariant(std::move(dataset));
}

Tensor makeDataset(std::vector<Tensors> elements) {
  const auto all = std::make_shared<const std::vector<Tensors>>(std::move(elements));
  Tensor result = makeDataset(std::ssize(*all), [all] {
    return [all, position = size_t{0}](Traversal& /*traversal*/, Tensors& element) mutable {
      if (position == all->size()) return false;
      element = (*all)[position++];
      return true;
    };
  });
  auto& dataset = result.object<Dataset>("a dataset");
  for (const Tensors& element : *all) {
    for (const Tensor& component : element) dataset.noteHeld(component);
  }
  return result;
}

DatasetPointer datasetIn(const Tensor& variant) {
  const Dataset& dataset = variantObject<Dataset>(variant, "a dataset");
  return {variant.handle(), &dataset};
}

bool Cursor::next(Traversal& traversal, Tensors& element) {
  if (dataset_ == nullptr) return false;
  Context& context = traversal.context;
  const ElementSpec* spec = dataset_->spec.get();
  const llvm::scope_exit leave([&] { --context.callDepth; });
  try {
    // A function that gives flat_map a dataset made with itself nests cursors without nesting calls.
    if (++context.callDepth > context.options().maxCallDepth) {
      throwError(ErrorKind::limit,
                 {"datasets and calls are nested deeper than the limit of ", context.options().maxCallDepth});
    }
    context.step();
    if (!producer_(traversal, element)) {
      *this = {};
      return false;
    }
    if (spec != nullptr && !spec->fits(element)) spec->check(context, element);
    return true;
  } catch (...) {
    if (spec == nullptr) throw;
    rethrowAt(spec->op);
  }
}

std::string Iterator::describe() const { return spec_.op ? concat("iterator over ", spec_) : "iterator"; }

void Iterator::start(const Tensor& dataset) {
  const DatasetPointer source = datasetIn(dataset);
  if (source->spec != nullptr) {
    require(spec_.agrees(*source->spec), "an iterator over ", spec_, " cannot take a dataset of ", *source->spec);
  }
  stop();
  noteHeld(dataset);
  cursor_ = Cursor(source);
  started_ = true;
}

void Iterator::stop() {
  require(!busy_, "the iterator is reset by its own dataset");
  cursor_ = {};
  started_ = false;
}

bool Iterator::next(Context& context, Tensors& element) {
  require(started_, "the iterator is read before it has a dataset");
  require(!busy_, "the iterator is read by its own dataset");
  Traversal traversal{context, stateMark(context, *this)};
  busy_ = true;
  const llvm::scope_exit leave([&] {
    busy_ = false;
    markState(context, *this, traversal.mark);
  });
  if (!cursor_.next(traversal, element)) return false;
  spec_.check(context, element);
  traversal.markAll(element);
  return true;
}

Tensor makeIterator(const Tensor& dataset) {
  auto iterator = std::make_shared<Iterator>();
  iterator->start(dataset);
  return makeResource(std::move(iterator));
}

}  // namespace assay
