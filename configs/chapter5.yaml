# Tables 5.8 to 5.15 of Reid (2010): pairwise coupling methods over four learners.
name: chapter5
datasets:
  - thesis:anneal
  - thesis:arrhythmia
  - thesis:authorship
  - thesis:autos
  - thesis:cars
  - thesis:collins
  - {path: thesis:dj30-1985-2003, prepare: {max_classes: 20, subsample_rows: 200}}
  - thesis:ecoli
  - thesis:eucalyptus
  - thesis:halloffame
  - thesis:hypothyroid
  - {path: thesis:letter, prepare: {max_classes: 18, subsample_rows: 204}}
  - thesis:mfeat-morphological
  - thesis:optdigits
  - thesis:page-blocks
  - thesis:segment
  - thesis:synthetic-control
  - thesis:vehicle
  - thesis:vowel
  - thesis:waveform
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare:
  columns: plain
  min_class_rows: 21
  impute: before-split    # as the thesis did, though this sees the test rows
  deduplicate: true
  drop_constant: true
  max_rows: 450
  rows_per_class: 20
splits: {repeats: 10, copies: apart}
search_ties: first
learners:
  j48: {kind: c45}
  knn: {kind: knn}
  rf: {kind: forest, params: {n_estimators: 100}}
  svm: {kind: svm, params: {standardize: true}, search: svm121, repeats: 5}
reductions:
  - multi
  - vpc
  - {kind: ht, params: {tolerance: 0.001}}    # stops where Weka's does
  - wlw
  - ppc
selection: [independent]
ties: random
metrics: [accuracy, rectified_brier]
