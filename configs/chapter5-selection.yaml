# Chapter 5's comparison over the SVM, under each way of choosing its hyperparameters.
name: chapter5-selection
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
learners:
  svm: {kind: svm, params: {standardize: true}, search: svm121, repeats: 5}
reductions:
  - vpc
  - {kind: ht, params: {tolerance: 0.001}}    # stops where Weka's does
  - wlw
  - ppc
selection: [shared, independent]
ties: random
metrics: [accuracy, rectified_brier]
sweep: {search_ties: [first, brier]}
