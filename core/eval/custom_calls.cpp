#include "core/eval/custom_calls.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/eval/box.h"
#include "core/eval/random.h"
#include "core/eval/scalar_function.h"
#include "core/ir/library_call.h"

namespace hloscope::eval {
namespace {

using enum CallKind;

constexpr std::pair<std::string_view, CallKind> kTargets[] = {
    {"Sharding", Annotation},
    {"SPMDFullToShardShape", Annotation},
    {"SPMDShardToFullShape", Annotation},
    {"xla.sdy.FuncResultSharding", Annotation},
    {"xla.sdy.GlobalToLocalShape", Annotation},
    {"xla.sdy.LocalToGlobalShape", Annotation},
    {"xla.sdy.PropagationBarrier", Annotation},
    {"LayoutConstraint", Annotation},
    {"annotate_device_placement", Annotation},
    {"MoveToHost", Annotation},
    {"MoveToDevice", Annotation},
    {"SetBound", Annotation},
    {"Pin", Annotation},
    {"Unpin", Annotation},
    {"AllocateBuffer", Allocation},
    {"CreateBuffer", Allocation},
    {"__cublas$gemm", Gemm},
    {"__cublas$lt$matmul", Gemm},
    {"__cudnn$convForward", Convolve},
    {"__cudnn$convBackwardInput", Convolve},
    {"__cudnn$convBackwardFilter", Convolve},
    {"__cudnn$convBiasActivationForward", Convolve},
    {"TopK", TopK},
    {"__gpu$TopK", TopK},
    {"ApproxTopK", ApproximateTopK},
    {"PartialReduce", ApproximateTopK},
    {"cu_threefry2x32", Threefry},
    {"cu_threefry2x32_ffi", Threefry},
    {"__cub$DeviceRadixSort", RadixSort},
    {"xla.gpu.ext.cub_sort_keys", RadixSort},
    {"xla.gpu.ext.cub_sort_pairs", RadixSort},
    {"xla.gpu.ext.cub_sort_unassigned_scratch_size", RadixSort},
    {"cusolver_potrf_ffi", Cholesky},
    {"lapack_spotrf_ffi", Cholesky},
    {"lapack_dpotrf_ffi", Cholesky},
    {"lapack_cpotrf_ffi", Cholesky},
    {"lapack_zpotrf_ffi", Cholesky},
    {"__cublas$triangularSolve", TriangularSolve},
    {"lapack_strsm_ffi", TriangularSolve},
    {"lapack_dtrsm_ffi", TriangularSolve},
    {"lapack_ctrsm_ffi", TriangularSolve},
    {"lapack_ztrsm_ffi", TriangularSolve},
    {"PadToStatic", PadToStatic},
    {"SliceToDynamic", SliceToDynamic}};

// A flat backend_config, whether it is JSON, an MLIR dictionary or either in a string.
class Settings {
 public:
  explicit Settings(const Attributes& attrs) {
    const std::string_view given = attrs.find("backend_config").value_or("");
    for (const char c :
         given.starts_with('"') ? stringAttribute(attrs, "backend_config") : std::string(given)) {
      if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-')
        words_.back() += c;
      else if (!words_.back().empty())
        words_.emplace_back();
    }
  }

  std::string_view operator[](std::string_view key) const {
    const auto found = std::ranges::find(words_, key);
    return words_.end() - found < 2 ? std::string_view() : found[1];
  }

  int64_t number(std::string_view key) const {  // -1 if there is none
    const std::string_view text = (*this)[key];
    int64_t value = -1;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }

  // LAPACK's options are letters, which JAX writes as numbers.
  bool isLower() const { return (*this)["lower"] == "true" || number("uplo") == 'L'; }

  TriangularSystem system() const {
    const bool conjugated = (*this)["transpose_a"] == "ADJOINT" || number("trans_x") == 'C';
    return {(*this)["left_side"] == "true" || number("side") == 'L', isLower(),
            (*this)["unit_diagonal"] == "true" || number("diag") == 'U',
            conjugated || (*this)["transpose_a"] == "TRANSPOSE" || number("trans_x") == 'T',
            conjugated};
  }

 private:
  std::vector<std::string> words_{""};
};

using Shapes = std::span<const Shape* const>;

bool areAlike(Shapes a, Shapes b) {
  return std::ranges::equal(a, b,
                            [](const Shape* x, const Shape* y) { return compatible(*x, *y); });
}

bool haveOneSize(Shapes shapes) {
  return std::ranges::all_of(shapes,
                             [&](const Shape* shape) { return shape->dims == shapes[0]->dims; });
}

// Whether `part` is `all` cut short along one dimension.
bool isCutFrom(const Shape& part, Shape all, int64_t dim) {
  if (dim < 0 || dim >= all.rank() || part.rank() != all.rank()) return false;
  all.dims[dim] = std::min(all.dims[dim], part.dims[dim]);
  return compatible(part, all);
}

bool isSquare(const Shape& matrices) {
  return (isFloat(matrices.type) || isComplex(matrices.type)) && matrices.rank() >= 2 &&
         matrices.dims.end()[-1] == matrices.dims.end()[-2];
}

// An array, and then the size of each dimension.
bool isArrayAndSizes(Shapes shapes, const Shape& array) {
  return std::ssize(shapes) == array.rank() + 1 && compatible(*shapes[0], array) &&
         std::ranges::all_of(shapes.subspan(1), [](const Shape* size) {
           return compatible(*size, Shape::scalar(ElementType::S32));
         });
}

// The operands are the arrays and then their initial values.
bool fitsApproximateTopK(const Module& module, const Instruction& call, Shapes given,
                         Shapes results) {
  if (call.callees.size() != 1 || given.size() != 2 * results.size()) return false;
  const std::vector<InstrId>& parameters = module[call.callees[0]].parameters;
  const int64_t dim = Settings(call.attrs).number("reduction_dim");
  if (parameters.size() != given.size()) return false;
  for (size_t i = 0; i < parameters.size(); ++i)
    if (!compatible(module[parameters[i]].shape, Shape::scalar(given[i / 2]->type)) ||
        !isCutFrom(*results[i / 2], *given[i / 2], dim))
      return false;
  return haveOneSize(given.first(results.size())) && haveOneSize(results) &&
         compatible(module.root(call.callees[0]).shape, Shape::scalar(ElementType::Pred));
}

bool fitsTriangularSolve(const Instruction& call, Shapes given, const Shape& result) {
  if (given.size() != 2 || !compatible(*given[1], result) || result.rank() < 2) return false;
  Shape matrices = result;
  const auto sizes = matrices.dims.end();
  sizes[-1] = sizes[-2] = sizes[Settings(call.attrs).system().leftSide ? -2 : -1];
  return isSquare(*given[0]) && compatible(*given[0], matrices);
}

// For the kinds that take one array or more and give one or more.
bool fitsArrays(CallKind kind, const Module& module, const Instruction& call, Shapes given,
                Shapes results) {
  const Shape &first = *given[0], &result = *results[0];
  const bool isOrdered = first.rank() > 0 && !isComplex(first.type);
  switch (kind) {
    case Gemm: return gemmCallOf(module, call).has_value();
    case Convolve: return convolutionCallOf(module, call).has_value();
    case TopK:
      return given.size() == 1 && results.size() == 2 && isOrdered &&
             isCutFrom(result, first, first.rank() - 1) &&
             compatible(*results[1], result.withType(ElementType::S32));
    case ApproximateTopK: return fitsApproximateTopK(module, call, given, results);
    case Threefry:
      return given.size() == 4 && first.type == ElementType::U32 &&
             areAlike(given.first(3), given.last(3)) && areAlike(given.first(2), results);
    case RadixSort:
      return isOrdered && results.size() >= given.size() && haveOneSize(given) &&
             areAlike(given, results.first(given.size()));
    case Cholesky:
      return given.size() == 1 && results.size() == 2 && isSquare(first) &&
             compatible(first, result) &&
             compatible(*results[1],
                        Shape::array(ElementType::S32, {first.dims.begin(), first.dims.end() - 2}));
    case TriangularSolve: return fitsTriangularSolve(call, given, result);
    case PadToStatic: return given.size() == 1 && isArrayAndSizes(results, first);
    case SliceToDynamic: return results.size() == 1 && isArrayAndSizes(given, result);
    default: return false;
  }
}

// The exact answer is as good as any approximation.
Arrays approximateTopK(const Instruction& call, Operands operands, ScalarFunction& comparator) {
  Arrays results = sort(operands.first(operands.size() / 2),
                        Settings(call.attrs).number("reduction_dim"), std::move(comparator));
  for (Literal& result : results) result = resize(result, leaves(call.shape)[0]->dims);
  return results;
}

Arrays factorWithStatus(const Instruction& call, const Literal& matrices) {
  Factored factored = cholesky(matrices, Settings(call.attrs).isLower());
  Literal status(*leaves(call.shape)[1]);
  for (int64_t i = 0; i < std::ssize(factored.failures); ++i)
    status.setInteger(i, factored.failures[i]);
  return {std::move(factored.factors), std::move(status)};
}

Arrays padToStatic(const Literal& array, const Shape& shape) {
  Arrays results{resize(array, shape.dims)};
  for (const int64_t size : array.shape().dims)
    results.push_back(Literal::scalar(ElementType::S32, static_cast<double>(size)));
  return results;
}

Arrays sliceToDynamic(Operands operands, const Shape& shape) {
  Dims dims = shape.dims;
  for (size_t dim = 0; dim < dims.size(); ++dim)
    dims[dim] = std::clamp<int64_t>(operands[dim + 1]->integer(0), 0, dims[dim]);
  return {resize(*operands[0], dims)};
}

Arrays meaningfulResults(CallKind kind, const Module& module, const Instruction& call,
                         Operands operands, ScalarFunction* comparator) {
  const auto first = [&] { return *leaves(call.shape)[0]; };
  switch (kind) {
    case Annotation:
    case Allocation: break;
    case Gemm: return runGemm(module, call, operands);
    case Convolve: return runConvolution(module, call, operands);
    case TopK: return topK(*operands[0], first().dims.back(), /*largest=*/true);
    case ApproximateTopK: return approximateTopK(call, operands, *comparator);
    case Threefry: return threefry(operands);
    case RadixSort: return radixSort(operands, sortsDescending(call));
    case Cholesky: return factorWithStatus(call, *operands[0]);
    case TriangularSolve:
      return {triangularSolve(*operands[0], *operands[1], Settings(call.attrs).system())};
    case PadToStatic: return padToStatic(*operands[0], first());
    case SliceToDynamic: return sliceToDynamic(operands, first());
  }
  return {};
}

}  // namespace

bool sortsDescending(const Instruction& radixSort) {
  return Settings(radixSort.attrs)["descending"] == "true";
}

std::optional<CallKind> callKindOf(const Instruction& call) {
  const std::string target = stringAttribute(call.attrs, "custom_call_target");
  for (const auto& [name, kind] : kTargets)
    if (name == target) return kind;
  return std::nullopt;
}

bool fitsKind(CallKind kind, const Module& module, const Instruction& call) {
  std::vector<const Shape*> given;
  given.reserve(call.operands.size());
  for (const InstrId operand : call.operands) given.push_back(&module[operand].shape);
  const std::vector<const Shape*> results = leaves(call.shape);
  if (kind == Allocation) return given.empty();
  if (kind == Annotation) {
    std::vector<const Shape*> parts;
    for (const Shape* shape : given) std::ranges::copy(leaves(*shape), std::back_inserter(parts));
    return areAlike(parts, results);
  }
  return !given.empty() && !results.empty() && std::ranges::all_of(given, &Shape::isArray) &&
         fitsArrays(kind, module, call, given, results);
}

Arrays runCustomCall(CallKind kind, const Module& module, const Instruction& call,
                     Operands operands, ScalarFunction* comparator) {
  Arrays results = meaningfulResults(kind, module, call, operands, comparator);
  const std::vector<const Shape*> shapes = leaves(call.shape);
  while (results.size() < shapes.size()) results.emplace_back(*shapes[results.size()]);
  return results;
}

}  // namespace hloscope::eval
