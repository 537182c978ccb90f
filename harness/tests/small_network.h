// A network of dense layers as text: in floats, and converted as TFLite's converter would, with or without a fault.
#pragma once

#include <algorithm>
#include <cmath>

#include "harness/inputs/random.h"
#include "interpreter/value/convert.h"
#include "interpreter/value/literal.h"

namespace assay {

struct SmallNetwork {
  static constexpr int kWidth = 12;
  using Row = std::vector<double>;

  struct Dense {
    Row weights;  // a row for each output
    Row bias;
    std::string activation = "RELU";
    // Of the conversion to int8.
    Row scales;
    Row levels;
    double resultScale = 0;
    int resultZero = 0;
    double biasFactor = 1;  // the bias is quantized with this times the right scale
    int weightsZero = 0;
    int axis = 0;
  };

  explicit SmallNetwork(int depth) {
    Random random(7);
    const auto draw = [&](int count, double size) {
      Row row(count);
      for (double& x : row) x = static_cast<float>(size * (2 * random.unit() - 1));
      return row;
    };
    for (int i = 0; i < 64; ++i) samples.push_back(draw(kWidth, 1));
    std::vector<Row> values = samples;
    for (int i = 0; i < depth; ++i) {
      Dense& layer =
          layers.emplace_back(Dense{draw(kWidth * kWidth, 0.7), draw(kWidth, 0.5), i + 1 < depth ? "RELU" : "NONE"});
      for (int out = 0; out < kWidth; ++out) {
        const std::span row(layer.weights.data() + out * kWidth, kWidth);
        for (double& weight : row) weight *= 0.5 + out / 16.0;
        layer.scales.push_back(
            static_cast<float>(std::abs(std::ranges::max(row, {}, [](double x) { return std::abs(x); })) / 127));
        for (const double weight : row) layer.levels.push_back(std::round(weight / layer.scales.back()));
      }
      double low = 0;
      double high = 0;
      for (Row& x : values) {
        Row y = layer.bias;
        for (int at = 0; at < kWidth * kWidth; ++at) y[at / kWidth] += layer.weights[at] * x[at % kWidth];
        for (double& each : y) each = i + 1 < depth ? std::max(each, 0.0) : each;
        low = std::min(low, std::ranges::min(y));
        high = std::max(high, std::ranges::max(y));
        x = y;
      }
      layer.resultScale = static_cast<float>((high - low) / 255);
      layer.resultZero = static_cast<int>(std::round(-128 - low / layer.resultScale));
    }
  }

  static std::string literal(ElementType type, const Shape& shape, const Row& values) {
    return literalText(fromVector(type, shape, values));
  }

  static std::string dense(int i, const Dense& layer, const std::string& types) {
    return concat("  %x", i + 1, " = \"tfl.fully_connected\"(%x", i, ", %w", i, ", %b", i,
                  ") {fused_activation_function = \"", layer.activation,
                  "\", keep_num_dims = false, weights_format = \"DEFAULT\"} : ", types, " loc(\"dense", i, "\")\n");
  }

  std::string function(const std::string& body) const {
    return concat("func.func @main(%x0: ", kRow, ") -> ", kRow, " {\n", body, "  return %x", layers.size(), " : ", kRow,
                  "\n}\n");
  }

  // With weights stored in this type.
  std::string inFloats(ElementType stored = dtype::f32) const {
    std::string body;
    for (int i = 0; const Dense& layer : layers) {
      const bool isNarrow = stored != dtype::f32;
      body += concat(isNarrow ? "  %h" : "  %w", i, " = arith.constant ",
                     literal(stored, {kWidth, kWidth}, layer.weights), "\n");
      if (isNarrow)
        body += concat("  %w", i, " = \"tfl.dequantize\"(%h", i, ") : (tensor<12x12x", stored, ">) -> ", kMatrix, "\n");
      body += concat("  %b", i, " = arith.constant ", literal(dtype::f32, {kWidth}, layer.bias), "\n");
      body += dense(i++, layer, concat("(", kRow, ", ", kMatrix, ", tensor<12xf32>) -> ", kRow));
    }
    return function(body);
  }

  // As an imported SavedModel: unfused, with its weights in variables.
  std::string inTensorFlow() const {
    std::string body;
    for (int i = 0; const Dense& layer : layers) {
      const std::string handle = concat("tensor<!tf_type.resource<", kMatrix, ">>");
      body += concat(
          "  %v", i, " = \"tf.VarHandleOp\"() {container = \"\", shared_name = \"kernel", i, "\"} : () -> ", handle,
          "\n", "  %c", i, " = arith.constant ", literal(dtype::f32, {kWidth, kWidth}, layer.weights), "\n",
          "  \"tf.AssignVariableOp\"(%v", i, ", %c", i, ") : (", handle, ", ", kMatrix, ") -> ()\n", "  %w", i,
          " = \"tf.ReadVariableOp\"(%v", i, ") : (", handle, ") -> ", kMatrix, "\n", "  %b", i, " = arith.constant ",
          literal(dtype::f32, {kWidth}, layer.bias), "\n", "  %m", i, " = \"tf.MatMul\"(%x", i, ", %w", i,
          ") {transpose_b = true} : (", kRow, ", ", kMatrix, ") -> ", kRow, "\n", "  %s", i, " = \"tf.BiasAdd\"(%m", i,
          ", %b", i, ") : (", kRow, ", tensor<12xf32>) -> ", kRow, "\n", "  %x", i + 1, " = \"",
          layer.activation == "RELU" ? "tf.Relu" : "tf.Identity", "\"(%s", i, ") : (", kRow, ") -> ", kRow, "\n");
      ++i;
    }
    return function(body);
  }

  std::string inInt8() const {
    const auto row = [](double scale, int zero) {
      return concat("tensor<1x12x!quant.uniform<i8:f32, ", number(scale), ":", zero, ">>");
    };
    double scale = 1.0F / 127;
    std::string from = row(scale, 0);
    std::string text = concat("func.func @main(%x0: ", from, ") -> ",
                              row(layers.back().resultScale, layers.back().resultZero), " {\n");
    for (int i = 0; const Dense& layer : layers) {
      std::string scales;
      std::string products;
      Row bias;
      for (int out = 0; out < kWidth; ++out) {
        const double product = scale * layer.scales[out] * layer.biasFactor;
        scales += concat(out > 0 ? "," : "", number(layer.scales[out]), ":", layer.weightsZero);
        products += concat(out > 0 ? "," : "", number(product));
        bias.push_back(std::round(layer.bias[out] / product));
      }
      const std::string weightsType = concat("tensor<12x12x!quant.uniform<i8:f32:", layer.axis, ", {", scales, "}>>");
      const std::string biasType = concat("tensor<12x!quant.uniform<i32:f32:0, {", products, "}>>");
      const std::string to = row(scale = layer.resultScale, layer.resultZero);
      text += concat(
          "  %w", i, " = \"tfl.pseudo_qconst\"() {value = ", literal(dtype::i8, {kWidth, kWidth}, layer.levels),
          "} : () -> ", weightsType, "\n", "  %b", i,
          " = \"tfl.pseudo_qconst\"() {value = ", literal(dtype::i32, {kWidth}, bias), "} : () -> ", biasType, "\n");
      text += dense(i++, layer, concat("(", from, ", ", weightsType, ", ", biasType, ") -> ", to));
      from = to;
    }
    return concat(text, "  return %x", layers.size(), " : ", from, "\n}\n");
  }

  static std::string number(double x) {
    std::array<char, 32> digits{};
    std::snprintf(digits.data(), digits.size(), "%.9e", x);
    return digits.data();
  }

  // Those that it was calibrated on, times a factor.
  Tensor dataset(double factor = 1) const {
    Row all;
    for (const Row& sample : samples) {
      for (const double x : sample) all.push_back(factor * x);
    }
    return fromVector(dtype::f32, {std::ssize(samples), kWidth}, all);
  }

  static constexpr const char* kRow = "tensor<1x12xf32>";
  static constexpr const char* kMatrix = "tensor<12x12xf32>";
  std::vector<Dense> layers;
  std::vector<Row> samples;
};

}  // namespace assay
