# Reid (2010), chapter 3: Table 3.2's six combiners over the 999 classifiers of Section 3.3.1.
name: chapter3
kind: stacking
seed: 0
datasets:
  - thesis:balance-scale
  - thesis:glass
  - {path: thesis:letter, prepare: {max_rows: 4000}}
  - thesis:mfeat-morphological
  - thesis:optdigits
  - thesis:sat-image
  - thesis:segment
  - thesis:vehicle
  - thesis:waveform
  - thesis:yeast
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare: {columns: plain}
splits: {copies: apart}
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
