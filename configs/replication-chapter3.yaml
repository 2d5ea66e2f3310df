# chapter3.yaml on the fresh sets that have at least the 214 rows of its smallest. To save time,
# each has at most 1,500 rows, and the three of over 250 columns are left out. The library is spelt
# out so that beyond/bayesian.yaml can reuse its predictions.
name: replication-chapter3
kind: stacking
datasets: [public:abalone, public:artificial-characters, public:car-evaluation,
  public:cardiotocography, public:contraceptive, public:dermatology, public:dmft, public:flare,
  public:irish, public:king-rook-king, public:libras, public:marketing, public:new-thyroid,
  public:nursery, public:pendigits, public:reviewer, public:spectrometer, public:splice,
  public:student-evaluation, public:texture, public:theorem-proving, public:vertebral-column,
  public:volcanoes, public:wall-robot, public:wholesale, public:wine-quality-red]
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare:
  columns: plain
  min_class_rows: 21
  impute: after-split
  deduplicate: true    # so that no test row has a copy among the training rows
  drop_constant: true
  max_rows: 1500
  rows_per_class: 20
splits: {copies: together}
library:
  ann:  # 216
    kind: network
    grid:
      decay: [true, false]
      momentum: [0.1, 0.5, 0.9]
      learning_rate: [0.5, 0.75, 0.9]
      hidden: [2, 4, 16, 32]
      epochs: [100, 500, 1000]
  svm:  # 720
    kind: kernel-svm
    grid:
      kernel: [linear, poly, rbf, sigmoid]
      coef0: [-1, 1]
      C: [0.1, 1, 10, 100, 1000]
      degree: [1, 2, 3]
      tol: [0.001, 0.01]
      gamma: [0.1, 0.3, 0.8]
  knn:  # 6
    kind: knn
    grid: {n_neighbors: [1, 2, 4, 16, 32, 64]}
  stump: {kind: stump}  # 1
  j48:  # 24
    kind: c45
    grid:
      binary_splits: [true, false]
      confidence: [0.25, 0.5, 0.75]
      reduced_error_pruning: [false, true]
      unpruned: [true, false]
  rf:  # 7
    kind: forest
    grid: {n_estimators: [1, 2, 30, 50, 100, 300, 500]}
  adaboost:  # 8
    kind: adaboost
    grid: {n_estimators: [10, 50, 100, 500], binary_splits: [true, false]}
  adaboost-stump:  # 4
    kind: adaboost
    params: {base: stump}
    grid: {n_estimators: [10, 50, 100, 500]}
  bagging:  # 6
    kind: bagging
    grid: {n_estimators: [5, 10, 50], binary_splits: [true, false]}
  rf-r:  # 7, in place of R's randomForest
    kind: forest
    params: {criterion: gini, max_features: sqrt}
    grid: {n_estimators: [1, 2, 30, 50, 100, 300, 500]}
combiners: [select-best, vote, average, sg-linear, sg-lasso, sg-ridge]
ties: random
metrics: [accuracy, rectified_brier]
