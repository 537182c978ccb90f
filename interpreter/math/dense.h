// Eigen's matrices, for the source files that hold its decompositions. It must not choose its loops by the CPU model.
#pragma once

#define EIGEN_DONT_VECTORIZE
#define EIGEN_NO_CPUID
#define EIGEN_NO_DEBUG

#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

namespace assay::math {

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

}  // namespace assay::math
